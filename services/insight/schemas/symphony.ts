import { z } from 'zod';
import { time } from './common.ts';
import { overview } from './overview.ts';
import { taskSummary } from './task.ts';

const tokens = z.object({ input_tokens: z.int(), output_tokens: z.int(), total_tokens: z.int() });

const issue = { issue_id: z.string(), issue_identifier: z.string(), issue_url: z.string().nullable() };

const session = z.object({
  state: z.string().describe("The card's column"),
  session_id: z.string().describe("The run's id"),
  turn_count: z.int().describe("The run's model calls"),
  last_event: z.string().nullable(),
  last_message: z.string(),
  started_at: time.nullable(),
  last_event_at: time.nullable(),
  tokens,
});

const retry = z.object({
  attempt: z.int().describe('How many runs came before'),
  due_at: time.describe("The present, unless it waits for tomorrow's budget"),
  error: z.string(),
});

export const symphonyState = z.object({
  generated_at: time,
  counts: z.object({ running: z.int(), retrying: z.int() }),
  running: z.array(session.extend(issue)),
  retrying: z.array(retry.extend(issue)).describe('Queued for a further run, or waiting out an outage'),
  codex_totals: tokens.extend({ seconds_running: z.number() }).describe('Of all agents'),
  rate_limits: z.record(z.string(), overview.shape.rate_limits.element).nullable(),
});

export const symphonyIssue = z.object({
  issue_identifier: z.string(),
  issue_id: z.string(),
  status: z.string().describe('`retrying`, or else the phase'),
  workspace: z.object({ path: z.null().describe('A workspace lasts only as long as its sandbox') }),
  attempts: z.object({ restart_count: z.int(), current_retry_attempt: z.int() }),
  running: session.nullable(),
  retry: retry.nullable(),
  logs: z.object({ codex_session_logs: z.array(z.object({ label: z.string(), path: z.null(), url: z.string() })) }),
  recent_events: z.array(z.object({ at: time, event: z.string(), message: z.string() })),
  last_error: z.string().nullable(),
  tracked: taskSummary,
});

export const refreshed = z.object({
  queued: z.boolean(),
  coalesced: z.boolean(),
  requested_at: time,
  operations: z.array(z.string()),
});

export type SymphonyState = z.infer<typeof symphonyState>;
export type SymphonyIssue = z.infer<typeof symphonyIssue>;
