import { dispatch } from './dispatch.ts';
import { type Decision, Draft, type Facts } from './draft.ts';
import { followCard } from './follow-card.ts';
import { followPull } from './follow-pull.ts';
import { followRun } from './follow-run.ts';
import { hear, hearEdits } from './hear.ts';
import { publish } from './publish.ts';
import { recover } from './recover.ts';
import { show } from './show.ts';
import { type Incoming, isUnstarted } from './task.ts';

/**
 * Decides what a task does next, from all that is known about it. It is pure, and deciding again on the same
 * news changes nothing, so it does not matter how often or how late it is called.
 */
export function decide(facts: Facts): Decision {
  const draft = new Draft(facts);
  if (facts.remains && isUnstarted(draft.task)) recover(draft, facts.remains);
  const [saidBeforeMove, saidAfterMove] = splitAt(facts.issue.updatedAt, facts.incoming.slice(draft.decision.heard));
  followRun(draft);
  for (const incoming of saidBeforeMove) hear(draft, incoming);
  followCard(draft);
  for (const incoming of saidAfterMove) hear(draft, incoming);
  hearEdits(draft);
  followPull(draft);
  publish(draft);
  dispatch(draft);
  show(draft);
  return draft.decision;
}

/** One poll can bring both a move and comments. "Stop", then a move to ready, is not the same as the reverse. */
function splitAt(time: number, incoming: readonly Incoming[]): [Incoming[], Incoming[]] {
  const index = incoming.findLastIndex((each) => each.source === 'issue' && each.comment.createdAt < time) + 1;
  return [incoming.slice(0, index), incoming.slice(index)];
}
