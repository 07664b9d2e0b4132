/** What an evaluation has found so far. Reports are made from this alone, and from the trials' journals. */

import type { Spend, Usage } from '../run/budget.ts';
import { type EntryOf, entriesOf, type JournalEntry } from '../run/journal.ts';
import type { Delivery, FailureCode } from '../run/outcome.ts';
import type { AgentSettings } from '../settings.ts';

/** One of the ways of working that are compared. */
export interface Variant {
  /** Unique in its evaluation, and safe as a file's name. */
  name: string;
  workflowHash: string;
  /** As its provider names it. */
  model: string;
  agent: AgentSettings['kind'];
}

export interface EvaluatedCase {
  /** Unique in its evaluation, and safe as a file's name. */
  name: string;
  hash: string;
  instruction: string;
}

const AGENT_FAILURES = [
  'agent_failed',
  'agent_stalled',
  'step_limit',
  'time_limit',
  'checks_failed',
  'work_rejected',
] as const satisfies FailureCode[];

type AgentFailure = (typeof AGENT_FAILURES)[number];

export function isAgentFailure(code: FailureCode): code is AgentFailure {
  return AGENT_FAILURES.some((each) => each === code);
}

/**
 * How the agent's work ended. `no_changes` is a `finish` with nothing to deliver, `budget_limit` is the budget of one
 * issue, and `checks_failed` is about the workflow's own checks, never the hidden ones.
 */
export type Ending = 'finished' | 'no_changes' | 'asked' | 'needs_approval' | 'budget_limit' | AgentFailure;

export type InfrastructureCause = Exclude<FailureCode, AgentFailure> | 'outage';

/** The hidden checks alone decide between the first two, however the agent's work ended. */
export type TrialVerdict =
  | { kind: 'resolved'; cause: Ending }
  | { kind: 'unresolved'; cause: Ending }
  /** It says nothing about the agent, so it belongs in no rate. */
  | { kind: 'infrastructure'; cause: InfrastructureCause; message: string }
  /** It never began, or was cut short. What it spent until then is in its `usage`. */
  | { kind: 'not_run'; cause: 'cap' | 'interrupted' };

export type HiddenCheck = Omit<EntryOf<'check'>['data'], 'sha'>;

export interface TrialResult {
  case: string;
  variant: string;
  /** From 1, for each case and variant. */
  number: number;
  verdict: TrialVerdict;
  /** Empty unless it was graded. If setup failed on the agent's work, that is the one failed check. */
  checks: HiddenCheck[];
  /** Over all its attempts. */
  usage: Usage;
  /** The time that its steps took, which leaves out the queue, setup and checks. */
  ms: number;
  /** Model calls and tool calls. */
  steps: number;
  /** How many times it was tried again after an infrastructure failure. */
  retries: number;
  /** The agent's work as `git diff --binary` prints it. It is empty if nothing changed, and null unless graded. */
  patch: string | null;
  /** Tests that the work removes or skips, and checks that it changes, as a pull request would list them. */
  cautions: NonNullable<Delivery['cautions']>['shown'];
  /** Its HTML trace, from the top of the output folder, with `/` between names. Null if nothing was recorded. */
  trace: string | null;
}

export interface EvaluationResults {
  id: string;
  suite: string;
  /** Epoch milliseconds. */
  startedAt: number;
  cases: EvaluatedCase[];
  variants: Variant[];
  /** For each case and variant. */
  trialsEach: number;
  /** Null is no limit of that kind. */
  cap: { usd: number; tokens: number | null };
  /** What counts against the cap: every call, the grader's too, and the reservations of those that were cut short. */
  spent: Spend;
  /** Every trial that is planned, run or not. */
  trials: TrialResult[];
  /** The last command to run it went on to its report, and was not interrupted. */
  isConcluded?: boolean;
}

/**
 * How a grader gets a trial's conversation: the agent's run, which has an `ended` in its middle if it was opened again.
 * The hidden checks are not in it, so each `check` is one of the workflow's own. Empty if nothing was recorded.
 */
export type JournalOf = (trial: TrialResult) => Promise<JournalEntry[]>;

export function hiddenChecksIn(gradingRun: readonly JournalEntry[]): HiddenCheck[] {
  return entriesOf(gradingRun, 'check').map(({ data: { sha: _, ...check } }) => check);
}

export function isGraded({ verdict }: TrialResult): boolean {
  return verdict.kind === 'resolved' || verdict.kind === 'unresolved';
}
