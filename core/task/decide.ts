import { movedAt } from '../issue.ts';
import { dispatch } from './dispatch.ts';
import { type Decision, Draft, type Facts } from './draft.ts';
import { followCard } from './follow-card.ts';
import { followPull, followTrouble } from './follow-pull.ts';
import { followRun } from './follow-run.ts';
import { hear, hearEdits, resumeIfUnread } from './hear.ts';
import { keepHistory } from './keep-history.ts';
import { merge, publish } from './publish.ts';
import { recover } from './recover.ts';
import { show } from './show.ts';
import { type Incoming, isNew } from './task.ts';

/**
 * Decides what a task does next, from all that is known about it. It is pure, and deciding again on the same
 * news changes nothing, so it does not matter how often or how late it is called.
 */
export function decide(facts: Facts): Decision {
  const draft = new Draft(facts);
  if (facts.remains && isNew(draft.task)) recover(draft, facts.remains);
  const [saidBeforeMove, saidAfterMove] = splitAt(movedAt(facts.issue), facts.incoming.slice(draft.decision.heard));
  followRun(draft);
  for (const incoming of saidBeforeMove) hear(draft, incoming);
  followCard(draft);
  for (const incoming of saidAfterMove) hear(draft, incoming);
  hearEdits(draft);
  followPull(draft);
  publish(draft);
  resumeIfUnread(draft);
  followTrouble(draft);
  merge(draft);
  dispatch(draft);
  show(draft);
  keepHistory(draft);
  return draft.decision;
}

/** One poll can bring both a move and comments. "Stop", then a move to ready, is not the same as the reverse. */
function splitAt(time: number, incoming: readonly Incoming[]): [Incoming[], Incoming[]] {
  // An edit bears the time of the comment that it changes, which says nothing of when it was made.
  const isEarlier = (each: Incoming) => each.source === 'issue' && !each.edited && each.comment.createdAt < time;
  const index = incoming.findLastIndex(isEarlier) + 1;
  return [incoming.slice(0, index), incoming.slice(index)];
}
