/** Writes down what a decision has changed. Nothing that a task does depends on any of it. */

import { noteSigns } from '../lessons/signs.ts';
import type { Draft } from './draft.ts';
import {
  type Attempt,
  causeOf,
  closeEdits,
  type History,
  hasEnded,
  historyOf,
  NO_SETUP,
  newAttempt,
  resultOf,
  setupOf,
} from './history.ts';
import { isLive, type Wait } from './task.ts';

export function historyIn({ task, facts }: Draft): History {
  task.history ??= historyOf(facts.task);
  return task.history;
}

/** The last part of every decision. A task with no card has no pull request, and so keeps no history. */
export function keepHistory(draft: Draft): void {
  if (draft.facts.issue.isDirect) return;
  const history = historyIn(draft);
  const attempt = attemptInHand(draft, history);
  const spec = draft.decision.dispatch;
  if (spec && spec.purpose !== 'verify') {
    history.setup = setupOf(spec);
    if (attempt && !attempt.pull) Object.assign(attempt, history.setup);
  }
  if (attempt) {
    followCommits(draft, attempt);
    followResult(draft, attempt);
  }
  noteSigns(draft, history.signs);
}

/** A task can leave a wait in the very decision that began it, so each is noted as it begins. */
export function noteWait(draft: Draft, wait: Wait): void {
  const { task, facts } = draft;
  const cause = causeOf(wait);
  if (!cause || facts.issue.isDirect) return;
  const { setbacks, setup } = historyIn(draft);
  const beforeAnyRun = { ...NO_SETUP, repoUrl: task.work?.repoUrl ?? null, workflowHash: facts.workflow.hash };
  setbacks.push({ ...(cause === 'bad_settings' && !facts.outcome ? beforeAnyRun : setup), at: facts.now, cause });
}

/** A new attempt begins once the task has let go of the last one's pull request. */
function attemptInHand({ task, facts }: Draft, { attempts }: History): Attempt | null {
  const [last, pull] = [attempts.at(-1), task.work?.pull];
  if (last && (!last.pull || last.pull.number === pull?.number)) return last;
  if (!pull && !isLive(task)) return null;

  const wasLost = !last && facts.remains;
  const attempt = wasLost
    ? newAttempt({ repoUrl: task.work?.repoUrl ?? null, pull: pull ? { number: pull.number, url: pull.url } : null })
    : newAttempt({ readyAt: facts.now, usageBefore: facts.usage });
  attempts.push(attempt);
  return attempt;
}

function followCommits({ task, facts }: Draft, attempt: Attempt): void {
  const { pull, pushed } = task.work ?? {};
  if (!pull || !pushed) return;
  if (!attempt.pull) {
    attempt.pull = { number: pull.number, url: pull.url };
    attempt.reviewAt = facts.now;
    attempt.rounds = { review: 0, repair: 0 };
    attempt.base = { branch: pushed.base, sha: null };
  } else if (attempt.rounds && attempt.head && attempt.head !== pushed.sha) {
    const before = facts.task?.state;
    attempt.rounds[before && 'cause' in before && before.cause !== 'person' ? 'repair' : 'review']++;
    const { previousSha: to, sha } = pushed;
    if (to && to !== attempt.head && to !== sha) attempt.edits.push({ from: attempt.head, to });
  }
  attempt.head = pushed.sha;
  if (attempt.base && facts.pull?.number === pull.number && facts.pull.state === 'open') {
    attempt.base.sha = facts.pull.baseSha;
  }
}

function followResult({ task, facts }: Draft, attempt: Attempt): void {
  const result = resultOf(task);
  if (result === attempt.result) return;
  // The time that it was out of Drover's hands is no part of the way to review.
  if (attempt.result === 'abandoned') attempt.readyAt = facts.now;
  attempt.result = result;
  attempt.endedAt = hasEnded(result) ? facts.now : null;
  if (result === 'merged') closeEdits(attempt, task);
}
