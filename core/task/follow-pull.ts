import { CONFLICT_NOTE, ciNote } from '../text/notes.ts';
import { CLOSED_NOTICE, CONFLICT_STOPS_MERGE_NOTICE, redBaseNotice, roundLimitNotice } from '../text/notices.ts';
import type { Draft } from './draft.ts';
import { isLive, moveHead, openPull, type TaskPull, type WatchedPull } from './task.ts';
import { finish, refuseUnseenHead, waitFor } from './transitions.ts';

/**
 * For this long after a push, the head from before it is taken for old news: the forge lags, or was not asked since.
 * After that, a person must have put it back.
 */
const FORGE_LAG_MS = 15 * 60_000;

/** Acts on what the forge says of the pull request. */
export function followPull(draft: Draft): void {
  const { task, facts } = draft;
  const pull = task.work?.pull;
  const seen = facts.pull;
  if (!pull || seen?.number !== pull.number || pull.state === 'merged' || isLagging(draft, pull, seen)) return;
  moveHead(pull, seen.headSha, facts.now);
  pull.replacedHeads = [];
  followState(draft, pull, seen);

  const { state } = task;
  if (state.phase === 'merging' && state.headSha !== pull.headSha) refuseUnseenHead(draft);
  if (state.phase === 'waiting' && state.wait.kind === 'round_limit' && !troubleOf(seen))
    draft.enter({ phase: 'review' });
}

function isLagging(draft: Draft, pull: TaskPull, seen: WatchedPull): boolean {
  const trustAt = pull.headSince + FORGE_LAG_MS;
  if (seen.headSha === pull.headSha) return false;
  if (seen.state !== 'open' || !pull.replacedHeads.includes(seen.headSha) || draft.facts.now >= trustAt) return false;
  draft.wakeAt(trustAt);
  return true;
}

function followState(draft: Draft, pull: TaskPull, seen: WatchedPull): void {
  const { task } = draft;
  if (seen.state === pull.state) return;
  pull.state = seen.state;
  if (seen.state === 'merged') {
    if (task.state.phase !== 'canceled') finish(draft);
  } else if (seen.state === 'closed') {
    if (isLive(task)) waitFor(draft, { kind: 'pull_request_closed' }, CLOSED_NOTICE);
  } else if (task.state.phase === 'waiting' && task.state.wait.kind === 'pull_request_closed') {
    draft.enter({ phase: 'review' });
  }
}

function troubleOf({ conflicted, failures }: WatchedPull): 'conflict' | 'ci' | null {
  if (conflicted) return 'conflict';
  return failures.some((failure) => !failure.failsOnBase) ? 'ci' : null;
}

/** Starts a round for a conflict or for failing CI: once for each head, and only so many times in a row. */
export function followTrouble(draft: Draft): void {
  const { task, settings } = draft;
  const { state } = task;
  const pull = openPull(task);
  const seen = draft.facts.pull;
  if (!pull || seen?.number !== pull.number || seen.headSha !== pull.headSha) return;
  const cause = troubleOf(seen);
  // In merging, whether CI must pass is for the forge to say. Only a conflict can never clear by itself.
  if (state.phase !== 'review' && !(state.phase === 'merging' && cause === 'conflict')) return;

  const onBase = seen.failures.filter(({ failsOnBase, name }) => failsOnBase && draft.markHandled('red base', name));
  if (onBase.length > 0) draft.alert('CI fails on the base branch too.', redBaseNotice(onBase));

  if (cause === null || !draft.markHandled(cause, seen.headSha)) return;
  const ownFailures = seen.failures.filter((failure) => !failure.failsOnBase);
  // The note waits in the inbox even at the limit, so that a person's retry knows what to repair.
  draft.tell({ from: 'drover', text: cause === 'ci' ? ciNote(seen.headSha, ownFailures) : CONFLICT_NOTE });
  if (task.unaskedRuns >= settings.budget.rounds) {
    waitFor(draft, { kind: 'round_limit' }, roundLimitNotice(cause, settings.budget.rounds));
    return;
  }
  if (state.phase === 'merging') draft.comment(CONFLICT_STOPS_MERGE_NOTICE);
  draft.queue(cause);
}
