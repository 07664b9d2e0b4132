import { isAllowed } from '../issue.ts';
import { NOTHING_TO_MERGE_NOTICE, notAllowedNotice } from '../text/notices.ts';
import type { Draft } from './draft.ts';
import { isCommanding, newPosition } from './position.ts';
import { isLive, openPull, type Position } from './task.ts';
import { cancel, finish, refuseUnseenHead, start } from './transitions.ts';

/** Acts on a move of the card. Each move counts once, however long the card then stays. */
export function followCard(draft: Draft): void {
  const { task, facts } = draft;
  const position = newPosition(facts, task, draft.settings.tracker);
  if (position === null) return;
  draft.accountForCard(position, facts.issue.updatedAt);

  // Drover's own move has landed, though its reply was lost.
  if (task.effects.some((effect) => effect.kind === 'column' && effect.role === position)) return;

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
  if (position === 'done') finish(draft);
  else if (position === 'canceled') cancel(draft);
  else if (position === 'unmapped') {
    if (isLive(task)) draft.enter({ phase: 'stopped', reason: 'card_moved' });
  } else if (!moverIsAllowed(draft)) {
    if (task.runs.length === 0) draft.enter({ phase: 'stopped', reason: 'not_allowed' });
    draft.comment(notAllowedNotice(draft.facts.mover));
  } else if (position === 'ready') {
    task.exchange.count = 0;
    start(draft);
  } else {
    requestMerge(draft);
  }
}

function moverIsAllowed({ facts, settings }: Draft): boolean {
  const { people } = settings.permissions;
  return people.length === 0 || facts.issue.isDirect || (facts.mover !== null && isAllowed(facts.mover, people));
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
  const movedAt = facts.issue.updatedAt - (task.card.clockLead ?? 0);
  if (pull.headSince > movedAt) {
    refuseUnseenHead(draft);
    return;
  }
  draft.enter({ phase: 'merging', headSha: pull.headSha, wasQueued: false, blocker: null, tries: 0, tryAt: facts.now });
}
