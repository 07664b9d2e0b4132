import { z } from 'zod';
import type { JournalEvent } from '../../../core/run/journal.ts';
import { action, time, usage } from './common.ts';

const outcome = z.enum([
  'delivered',
  'unchanged',
  'verified',
  'asked',
  'planned',
  'needs_approval',
  'over_budget',
  'failed',
  'stopped',
]);

export const runSummary = z.object({
  id: z.string(),
  state: z.enum(['queued', 'running', 'ended', 'expired']).describe('Retention has deleted an expired run'),
  purpose: z.enum(['plan', 'work', 'resolve', 'verify']).nullable().describe('Null once it has expired'),
  agent: z.string().nullable(),
  model: z.string().nullable().describe('The one that it began with'),
  outcome: outcome.nullable().describe('Null unless it has ended'),
  started_at: time.nullable(),
  ended_at: time.nullable(),
  steps: z.int(),
  usage,
  latest_action: action.nullable(),
});

export const runView = runSummary.extend({ identifier: z.string(), title: z.string() });

const runEvent = z.object({
  seq: z.int(),
  at: time,
  type: z.string().describe('More types may be added'),
  data: z.record(z.string(), z.unknown()),
});

export const eventPage = z.object({ events: z.array(runEvent), next: z.int().nullable() });

type SnakeCase<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${SnakeCase<Rest>}`
  : Name;

type SnakeCased<Value> = Value extends readonly (infer Item)[]
  ? SnakeCased<Item>[]
  : Value extends object
    ? { [Key in keyof Value as Key extends 'replay' ? never : SnakeCase<Key>]: SnakeCased<Value[Key]> }
    : Value;

/** An entry of the journal, with its fields' names in snake case. */
export type RunEvent = SnakeCased<JournalEvent> & { seq: number; at: string };
export type EventPage = { events: RunEvent[]; next: number | null };
export type RunSummary = z.infer<typeof runSummary>;
export type RunView = z.infer<typeof runView>;
