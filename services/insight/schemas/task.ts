import { z } from 'zod';
import { action, phase, pullState, time, usage, verification } from './common.ts';
import { runSummary } from './run.ts';

export const taskSummary = z.object({
  identifier: z.string(),
  title: z.string(),
  url: z.string().nullable().describe('The issue on a remote board'),
  phase,
  reason: z.string().describe('Plain text, except for code spans'),
  reason_code: z.string(),
  next_step: z.string().describe('What a person can do. Plain text, except for code spans'),
  latest_action: action.nullable(),
  branch: z.string().nullable(),
  pull_request: z.object({ number: z.int(), url: z.string(), state: pullState, head_sha: z.string() }).nullable(),
  verification: verification.nullable().describe('That of `head_sha`, or null with no pull request'),
  usage,
});

const approval = z.object({
  id: z.string().describe('Send it with `approve` or `deny`, so that they answer nothing else'),
  kind: z.enum(['plan', 'requests']),
  plan: z.string().nullable().describe('Markdown'),
  diff: z.string().nullable().describe('The start of what finished work would change'),
  requests: z.array(z.object({ action: z.enum(['change', 'delete', 'push', 'run', 'call']), subject: z.string() })),
});

export const taskView = taskSummary.extend({
  description: z.string(),
  column: z.string(),
  labels: z.array(z.string()),
  priority: z.int().nullable(),
  plan: z.array(z.object({ text: z.string(), status: z.enum(['pending', 'in_progress', 'done']) })),
  question: z.string().nullable().describe('What the agent waits for an answer to, in Markdown'),
  approval: approval.nullable().describe('What waits for `approve` or `deny`'),
  failure: z.object({ message: z.string(), fix: z.string(), output: z.string().nullable() }).nullable(),
  commands: z.array(z.enum(['stop', 'retry', 'approve', 'deny'])).describe('Those that would do something now'),
  budget_usd: z.number().describe("The issue's limit"),
  runs: z.array(runSummary).describe('Oldest first'),
});

export const taskPage = z.object({ tasks: z.array(taskView), next: z.int().nullable() });

const message = z.object({
  id: z.string(),
  at: time.nullable().describe('Null where only the order is known'),
  from: z.enum(['person', 'drover']),
  body: z.string().describe('Markdown'),
});

export const conversation = z.object({ messages: z.array(message).describe('Oldest first') });

export type TaskSummary = z.infer<typeof taskSummary>;
export type TaskView = z.infer<typeof taskView>;
export type TaskPage = z.infer<typeof taskPage>;
export type Message = z.infer<typeof message>;
export type Conversation = z.infer<typeof conversation>;
