import { isAllowed, movedAt, type Person } from '../issue.ts';
import { NOTHING_TO_MERGE_NOTICE, notAllowedNotice } from '../text/notices.ts';
import type { Draft } from './draft.ts';
import { entryOf, isCommanding, isOwnMove, newPosition, wasRefused } from './position.ts';
import { strangerAmong } from './screen.ts';
import { isLive, openPull, type Position } from './task.ts';
import { cancel, finish, refuseUnseenHead, start } from './transitions.ts';

/** Acts on a move of the card. Each move counts once, however long the card then stays. */
export function followCard(draft: Draft): void {
  const { task, facts } = draft;
  const position = newPosition(facts, task, draft.settings.tracker);
  // Work can be started on a card that is outside Drover's columns, whose deletion is then no move.
  if (position === null && facts.gone && isLive(task)) draft.enter({ phase: 'stopped', reason: 'card_moved' });
  if (position === null) return;
  draft.accountForCard(position, facts.issue.updatedAt);
  if (facts.issue.provenance) task.card.entry = entryOf(facts.issue);
  if (isOwnMove(task, position)) return;

  // Whoever takes the card out of merging, and wherever to, calls the merge off.
  if (task.state.phase === 'merging') {
    draft.enter({ phase: 'review' });
    task.card.placed = 'review';
  }
  if (isCommanding(position)) {
    draft.forget('column');
    task.card.placed = null;
    obeyMove(draft, position);
  }
}

function obeyMove(draft: Draft, position: Position): void {
  const { task } = draft;
  const intruder = intruderOf(draft);
  if (position === 'unmapped') {
    if (isLive(task)) draft.enter({ phase: 'stopped', reason: 'card_moved' });
  } else if (position === 'done' || position === 'canceled') {
    // Whoever files an issue can close it. That may save the money, but must not throw the work away.
    if (draft.facts.issue.provenance && intruder?.by?.standing === 'outsider') {
      if (isLive(task)) draft.enter({ phase: 'stopped', reason: 'withdrawn' });
    } else if (position === 'done') finish(draft);
    else cancel(draft);
  } else if (intruder) {
    refuseMove(draft, intruder.by);
  } else if (position === 'ready') {
    task.exchange.count = 0;
    start(draft);
  } else {
    requestMerge(draft);
  }
}

/** Who had a hand in the move and may not start work. On a board with no provenance, only members can move cards. */
function intruderOf({ facts: { issue, mover }, settings }: Draft): { by: Person | null } | undefined {
  const { people } = settings.permissions;
  if (issue.provenance) return strangerAmong(issue.provenance.moves, people);
  return people.length === 0 || issue.isDirect || isAllowed(mover, people) ? undefined : { by: mover };
}

function refuseMove(draft: Draft, mover: Person | null): void {
  const { task, facts, settings } = draft;
  const { provenance } = facts.issue;
  const isRepeat = provenance !== undefined && wasRefused(task);
  // Whoever filed the issue can close and reopen it at will, and must not be able to make Drover post without end.
  const isReopening = task.runs.length > 0 && !isLive(task) && mover !== null && mover.name === provenance?.author.name;
  if (task.runs.length === 0 || isRepeat) draft.enter({ phase: 'stopped', reason: 'not_allowed' });
  if (!isRepeat && !isReopening) draft.comment(notAllowedNotice(mover, settings.permissions.people));
}

function requestMerge(draft: Draft): void {
  const { task, facts } = draft;
  if (task.work?.pull?.state === 'merged') {
    finish(draft);
    return;
  }
  const pull = openPull(task);
  if (!pull) {
    draft.enter({ phase: 'stopped', reason: 'nothing_to_merge' });
    draft.comment(NOTHING_TO_MERGE_NOTICE);
    return;
  }
  // A head that Drover learnt of only after the move is one that the person may not have seen.
  if (pull.headSince > movedAt(facts.issue) - (task.card.clockLead ?? 0)) {
    refuseUnseenHead(draft);
    return;
  }
  draft.enter({ phase: 'merging', headSha: pull.headSha, wasQueued: false, blocker: null, tries: 0, tryAt: facts.now });
}
