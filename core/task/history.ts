/** What became of a task. It is kept with the task, so it outlives the journals and is saved with each decision. */

import type { Sign } from '../lessons/signs.ts';
import type { Usage } from '../run/budget.ts';
import type { FailureCode } from '../run/outcome.ts';
import { modelOf, type RunSpec } from '../run/spec.ts';
import { isLive, type Task, type Wait } from './task.ts';

/** What work was done with. Each is null where there was none, or it was not recorded. */
export interface Setup {
  repoUrl: string | null;
  /** As its provider names it. */
  model: string | null;
  workflowHash: string | null;
}

/** People took the branch from Drover's commit `from` to `to`. */
export interface Edit {
  from: string;
  to: string;
}

export interface PeoplesLines {
  /** The agent's lines that people changed or removed. */
  rewritten: number;
  /** All the lines that people added or removed. */
  changed: number;
}

/** Work towards one pull request. Its setup is that of its last run before review. Null times are not known. */
export interface Attempt extends Setup {
  /** `abandoned` ended before it had a pull request. */
  result: 'working' | 'open' | 'merged' | 'closed' | 'abandoned';
  readyAt: number | null;
  reviewAt: number | null;
  endedAt: number | null;
  /** The task's usage when it began, if that is known. */
  usageBefore: Usage | null;
  pull: { number: number; url: string } | null;
  /** How often the agent changed the pull request: for a person, and for CI or a conflict. Null if not known. */
  rounds: { review: number; repair: number } | null;
  /** Drover's latest commit on the pull request, and the base as last seen while that was open. */
  head: string | null;
  base: { branch: string; sha: string | null } | null;
  /** Those that are still to be measured. */
  edits: Edit[];
  /** Null until it has merged and been measured, and for good if that cannot be done. */
  lines: PeoplesLines | null;
}

export type SetbackCause = FailureCode | 'budget' | 'no_changes' | 'round_limit';

/** A time that the task had to wait for a person because something went wrong. */
export interface Setback extends Setup {
  at: number;
  cause: SetbackCause;
}

/** An issue that Drover files, beside this task's, about something that recurs. */
export interface Proposal {
  /** Of its lesson and of its effect. */
  key: string;
  at: number;
  title: string;
  repoUrl: string;
  /** For a lesson that is known only by its words: the sentences that it covers. */
  wordings: string[];
  /** Null until the board has it. */
  issue: { id: string; identifier: string; url: string | null } | null;
  /** The board would not take it. */
  isRefused?: true;
}

export interface History {
  attempts: Attempt[];
  setbacks: Setback[];
  signs: Sign[];
  proposals: Proposal[];
  /** Of the latest run that had an agent. */
  setup: Setup;
  /** Only for a task that is older than its history: how many of its runs that says nothing of. */
  runsBefore?: number;
}

export const NO_SETUP: Setup = { repoUrl: null, model: null, workflowHash: null };
const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };

export function setupOf(spec: RunSpec): Setup {
  return { repoUrl: spec.repo.url, model: modelOf(spec).name, workflowHash: spec.workflowHash };
}

export function newAttempt(fields: Partial<Attempt>): Attempt {
  const times = { readyAt: null, reviewAt: null, endedAt: null };
  const onPull = { pull: null, rounds: null, head: null, base: null, edits: [], lines: null };
  return { ...NO_SETUP, result: 'working', ...times, usageBefore: null, ...onPull, ...fields };
}

export function resultOf(task: Task): Attempt['result'] {
  return task.work?.pull?.state ?? (isLive(task) ? 'working' : 'abandoned');
}

export function hasEnded(result: Attempt['result']): boolean {
  return result !== 'working' && result !== 'open';
}

export function causeOf(wait: Wait): SetbackCause | null {
  if (wait.kind === 'failure') return wait.failure.code;
  return wait.kind === 'budget' || wait.kind === 'no_changes' || wait.kind === 'round_limit' ? wait.kind : null;
}

/** Call it once, when the pull request has merged. With no commit of anyone else's, git need not be asked. */
export function closeEdits(attempt: Attempt, { work }: Task): void {
  const merged = work?.pull?.headSha;
  if (!attempt.rounds || !attempt.head || !merged) return;
  // A round that was pushed just after the merge is not in it.
  if (merged !== attempt.head && merged !== work?.pushed?.previousSha) {
    attempt.edits.push({ from: attempt.head, to: merged });
  }
  if (attempt.edits.length === 0) attempt.lines = { rewritten: 0, changed: 0 };
}

/** For a task that was stored with no history, as much of one as its state tells. */
export function historyOf(task: Task | null): History {
  if (task?.history) return task.history;
  const history: History = { attempts: [], setbacks: [], signs: [], proposals: [], setup: NO_SETUP };
  if (!task || (task.runs.length === 0 && !task.work && !isLive(task))) return history;

  const { state, work, merges } = task;
  const setup = { ...NO_SETUP, repoUrl: work?.repoUrl ?? null };
  // The status comment is written at each change of state, so its time is about that of the last.
  const at = task.status.at || task.card.updatedAt;
  const earlier = Array.from({ length: merges }, () => newAttempt({ ...setup, result: 'merged', endedAt: at }));
  const cause = state.phase === 'waiting' ? causeOf(state.wait) : null;
  return {
    ...history,
    attempts: [...earlier, presentAttempt(task, setup, at)],
    setbacks: cause ? [{ ...setup, at, cause }] : [],
    setup,
    runsBefore: Math.max(0, task.runs.length - (task.run || cause ? 1 : 0)),
  };
}

function presentAttempt(task: Task, setup: Setup, at: number): Attempt {
  const result = resultOf(task);
  const usageBefore = task.merges === 0 ? NO_USAGE : null;
  const attempt = newAttempt({ ...setup, result, endedAt: hasEnded(result) ? at : null, usageBefore });
  const { pull, pushed } = task.work ?? {};
  if (!pull || !pushed) return attempt;

  const rounds = pushed.summaries.length - 1;
  const repair = Math.min(rounds, task.unaskedRuns);
  const [from, to] = [pushed.summaries.at(-2)?.sha, pushed.previousSha];
  Object.assign(attempt, {
    pull: { number: pull.number, url: pull.url },
    rounds: { review: rounds - repair, repair },
    head: pushed.sha,
    base: { branch: pushed.base, sha: null },
    edits: from && to && from !== to ? [{ from, to }] : [],
  } satisfies Partial<Attempt>);
  if (result === 'merged') closeEdits(attempt, task);
  return attempt;
}
