import { CONFLICT_NOTE, ciNote } from '../text/notes.ts';
import {
  CLOSED_NOTICE,
  CONFLICT_STOPS_MERGE_NOTICE,
  headMovedNotice,
  redBaseNotice,
  roundLimitNotice,
} from '../text/notices.ts';
import type { Draft } from './draft.ts';
import { isLive, moveHead, type TaskPull, type WatchedPull } from './task.ts';
import { finish, waitFor } from './transitions.ts';

/** How long after a push the forge may still report the head from before it. */
const FORGE_LAG_MS = 60_000;

/** Acts on what the forge says of the pull request. */
export function followPull(draft: Draft): void {
  const { task, facts } = draft;
  const pull = task.work?.pull;
  if (!pull) return;
  const seen = facts.pull?.number === pull.number && pull.state !== 'merged' ? facts.pull : null;
  if (seen && !isLagging(draft, pull, seen)) {
    moveHead(pull, seen.headSha, facts.now);
    followState(draft, pull, seen);
    if (seen.state === 'open') followTrouble(draft, seen);
  }
  if (task.state.phase === 'merging' && task.state.headSha !== pull.headSha) {
    draft.enter({ phase: 'review' });
    draft.alert('The branch changed, so it was not merged.', headMovedNotice(draft.settings.tracker.columns));
  }
}

function isLagging(draft: Draft, pull: TaskPull, seen: WatchedPull): boolean {
  const trustAt = pull.headSince + FORGE_LAG_MS;
  if (seen.headSha === pull.headSha) pull.replacedHeads = [];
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

/** Starts a round for a conflict or for failing CI: once for each head, and only so many times in a row. */
function followTrouble(draft: Draft, seen: WatchedPull): void {
  const { task, settings } = draft;
  const { state } = task;
  const ownFailures = seen.failures.filter((failure) => !failure.failsOnBase);
  const cause = seen.conflicted ? 'conflict' : ownFailures.length > 0 ? 'ci' : null;

  if (state.phase === 'waiting' && state.wait.kind === 'round_limit' && cause === null)
    draft.enter({ phase: 'review' });
  // In merging, whether CI must pass is for the forge to say. Only a conflict can never clear by itself.
  if (task.state.phase !== 'review' && !(state.phase === 'merging' && cause === 'conflict')) return;

  const onBase = seen.failures.filter(({ failsOnBase, name }) => failsOnBase && draft.markHandled('red base', name));
  if (onBase.length > 0) draft.alert('CI fails on the base branch too.', redBaseNotice(onBase));

  if (cause === null || !draft.markHandled(cause, seen.headSha)) return;
  // The note waits in the inbox even at the limit, so that a person's retry knows what to repair.
  draft.tell({ from: 'drover', text: cause === 'ci' ? ciNote(seen.headSha, ownFailures) : CONFLICT_NOTE });
  if (task.unaskedRuns >= settings.budget.rounds) {
    waitFor(draft, { kind: 'round_limit' }, roundLimitNotice(cause, settings.budget.rounds));
    return;
  }
  if (state.phase === 'merging') draft.comment(CONFLICT_STOPS_MERGE_NOTICE);
  draft.queue(cause);
}
