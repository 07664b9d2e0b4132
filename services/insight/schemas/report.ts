import { z } from 'zod';
import { time, usage } from './common.ts';

const issue = z.object({ identifier: z.string(), title: z.string(), url: z.string().nullable() });

const rate = z.object({
  rate: z.number().nullable().describe('`count` / `of`, or null of none'),
  count: z.int(),
  of: z.int(),
});

const failure = z.object({ cause: z.string(), times: z.int() });

const figures = z.object({
  merged: z.int(),
  closed: z.int().describe('Pull requests that were closed without a merge'),
  abandoned: z.int().describe('Attempts that ended before they had a pull request'),
  under_way: z.object({ open: z.int(), working: z.int(), usage }).describe('Now. Zero for a period that is over'),
  merge_rate: rate.describe('Merged, of merged and closed'),
  first_time_merge_rate: rate.describe(
    'Merged with no round of review and no line by people, of the same, where known',
  ),
  cost: z.object({
    usd_per_merged: z.number().nullable().describe('`usd` / `merged`, or null if that is 0'),
    usd: z.number().describe('Of the priced attempts that ended, merged or not'),
    merged: z.int().describe('Of the priced attempts'),
    unpriced: z.int().describe('Attempts that ended at a cost in dollars which is not known, and are left out'),
    tokens_per_merged: z.number().nullable().describe('Priced or not'),
  }),
  ready_to_review: z.object({ median_seconds: z.number().nullable(), p90_seconds: z.number().nullable(), of: z.int() }),
  review_rounds: z.object({ total: z.int(), of: z.int().describe('Merged pull requests whose rounds are known') }),
  lines_by_people: z.object({
    rewritten: z.int(),
    changed: z.int(),
    of: z.int().describe('Merged pull requests that have been measured'),
  }),
  failures: z.array(failure).describe('Most frequent first'),
});

const group = figures.extend({
  name: z.string().nullable().describe('Null where there was none, or it was not recorded'),
  first_used_at: time.nullable().describe('In any period'),
});

const attempt = issue.extend({
  result: z.enum(['working', 'open', 'merged', 'closed', 'abandoned']),
  pull_request: z.object({ number: z.int(), url: z.string() }).nullable(),
  repository: z.string().nullable(),
  model: z.string().nullable(),
  workflow: z.string().nullable(),
  ready_at: time.nullable(),
  review_at: time.nullable(),
  ended_at: time.nullable(),
  review_rounds: z.int().nullable().describe('Times that the agent changed the pull request for a person'),
  repair_rounds: z.int().nullable().describe('Times that it did so for CI or a conflict'),
  lines_by_people: z
    .object({
      rewritten: z.int().describe("The agent's lines that people changed or removed"),
      changed: z.int().describe('All the lines that people added or removed'),
    })
    .nullable()
    .describe('Null until it has merged and been measured'),
  merged_first_time: z.boolean().nullable(),
  usage: usage.nullable(),
});

export const report = z.object({
  period: z.object({ since: z.iso.date().nullable(), until: z.iso.date().nullable() }).describe('UTC days, inclusive'),
  total: figures,
  by_repository: z.array(group),
  by_model: z.array(group),
  by_workflow: z.array(group).describe("By the start of the workflow's hash. Each list has the newest first"),
  failures: z.array(
    failure.extend({
      meaning: z.string(),
      is_agents: z.boolean().describe('False for a failure of the settings or the infrastructure'),
      issue_count: z.int(),
      issues: z.array(issue).describe('The latest 20'),
    }),
  ),
  attempts: z.array(attempt).describe('The latest 50. An attempt is the work on an issue towards one pull request'),
  proposals: z.array(issue.extend({ filed_at: time })).describe('Issues that Drover filed about what recurs'),
  direct: z.object({ tasks: z.int(), usage }).describe('Tasks from `drover run`, which are in no other figure'),
});

export type Report = z.infer<typeof report>;
export type ReportFigures = z.infer<typeof figures>;
export type ReportGroup = z.infer<typeof group>;
export type ReportAttempt = z.infer<typeof attempt>;
