import type { Spend, Usage } from '../run/budget.ts';
import type { Count } from '../run/counts.ts';
import type { Note } from '../run/journal.ts';
import type { Outcome } from '../run/outcome.ts';
import type { RunSpec } from '../run/spec.ts';
import type { Allowance } from './rate-budget.ts';

/** What is known of a run without reading its journal. Times are epoch milliseconds. */
export interface RunRecord {
  spec: RunSpec;
  startedAt: number | null;
  endedAt: number | null;
  ended: boolean;
  /** Null for a run that has not ended, or that a person stopped. */
  outcome: Outcome | null;
  /** The id of the process that has its lease. That process may have died. */
  holder: string | null;
  steps: number;
  modelCalls: number;
  usage: Usage;
  action: { at: number; type: string; text: string } | null;
}

/** What a running process says about itself. */
export interface Heartbeat {
  host: string;
  pid: number;
  isWorker: boolean;
  /** A worker from before evaluations would take a trial for a task. */
  canReplay?: true;
  startedAt: number;
  /** Why this worker could not open a sandbox now. */
  outage?: string;
  /** The errors that keep it from using the workflow file as that now stands. */
  problems: { file: string; line: number | null; key: string | null; message: string }[];
}

/** A process counts as gone once it has been silent for three times as long as this. */
export const HEARTBEAT_MS = 5_000;

/** What holds for all tasks. A source is `board`, or a repository's URL. */
export interface Conditions {
  paused: boolean;
  outages: { source: string; message: string }[];
}

/** The store as people watch it. Nothing that Drover decides depends on any of this. */
export interface Monitor {
  /** The tasks that have changed since `cursor`, or all of them, and how many there are in all. */
  changedTasks(cursor: number | null): Promise<{ ids: string[]; cursor: number; total: number }>;
  /** Null if there is no such run, or it has expired. */
  run(id: string): Promise<RunRecord | null>;
  /** The notes that the agent has yet to read. */
  inbox(taskId: string): Promise<Note[]>;
  conditions(): Promise<Conditions>;
  spentOn(day: string): Promise<Spend>;
  /** Totals since the store began. */
  counts(): Promise<Count[]>;
  /** When each source was last polled with success. */
  polls(): Promise<Record<string, number>>;
  /** As each service last reported them. */
  allowances(): Promise<(Allowance & { service: string })[]>;
  processes(): Promise<(Heartbeat & { id: string; seenAt: number })[]>;
  /** Speaks for this process. Null says that it is leaving. */
  beat(heartbeat: Heartbeat | null): Promise<void>;
}
