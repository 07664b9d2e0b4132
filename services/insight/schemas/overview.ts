import { z } from 'zod';
import { phase, time } from './common.ts';
import { taskSummary } from './task.ts';

const worker = z.object({
  id: z.string(),
  host: z.string(),
  pid: z.int(),
  started_at: time,
  seen_at: time,
  runs: z.array(z.object({ id: z.string(), identifier: z.string() })),
});

const rateLimit = z.object({
  service: z.string(),
  resource: z.string().describe('Which of its allowances, such as `requests`'),
  limit: z.number(),
  remaining: z.number(),
  resets_at: time,
});

const problem = z.object({
  file: z.string(),
  line: z.int().nullable(),
  key: z.string().nullable(),
  message: z.string(),
});

export const overview = z.object({
  paused: z.boolean(),
  tasks: z.record(phase, z.int()).describe('How many are in each phase'),
  needs_person: z.array(taskSummary).describe('Waiting, blocked from merging, and then in review. At most 100'),
  running: z.array(taskSummary).describe('At most 100'),
  workers: z.array(worker),
  queue: z.object({ waiting: z.int(), active: z.int(), limit: z.int() }).describe('Runs'),
  spend: z.object({
    days: z
      .array(z.object({ day: z.iso.date(), usd: z.number(), tokens: z.int() }))
      .describe('The last 30 UTC days, ending with today. Calls in flight count at their greatest cost'),
    day_limit_usd: z.number(),
    day_limit_tokens: z.number(),
  }),
  rate_limits: z.array(rateLimit),
  polled_at: time.nullable().describe('When the board was last read'),
  outages: z.array(z.object({ source: z.string(), message: z.string() })),
  workflow_errors: z.array(problem).describe('While there are any, the last good settings stay in force'),
});

export type Overview = z.infer<typeof overview>;
