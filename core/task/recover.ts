import { summaryIn } from '../text/evidence.ts';
import { recordsLostNotice } from '../text/notices.ts';
import type { Draft } from './draft.ts';
import { hear } from './hear.ts';
import { positionOf } from './position.ts';
import { type Remains, trackPull, type Work } from './task.ts';
import { waitFor } from './transitions.ts';

function workOf(draft: Draft, pull: NonNullable<Remains['pull']>): Work {
  const { repoUrl, branch, base, title, headSha: sha } = pull;
  const summaries = [{ sha, text: summaryIn(pull.section) }];
  return {
    repoUrl,
    branch,
    pushed: { sha, previousSha: null, base, title, template: null, summaries },
    evidence: null,
    pull: trackPull(pull, draft.facts.now),
  };
}

/**
 * Rebuilds a task whose records were lost. All that people said is context for the next run, and none of it is
 * obeyed again. Drover cannot tell whether it had been stopped, so only a card in ready starts any work.
 */
export function recover(draft: Draft, { pull }: Remains): void {
  const { task, facts, settings } = draft;
  for (const incoming of facts.incoming) hear(draft, incoming);
  if (pull) task.work = workOf(draft, pull);
  draft.markHandled('announced');

  const position = positionOf(facts.issue, settings.tracker);
  // Without a column for work, a card stays in ready all its life, so being there asks for nothing.
  if (position === 'ready' && settings.tracker.columns.working) return;
  draft.accountForCard(position, facts.issue.updatedAt);

  if (pull?.state === 'merged') draft.enter({ phase: 'done' });
  else if (position === 'unmapped') draft.enter({ phase: 'stopped', reason: 'card_moved' });
  else if (pull?.state === 'open' && position !== 'working' && position !== 'needs_input') {
    draft.enter({ phase: 'review' });
    draft.comment(recordsLostNotice(true));
  } else waitFor(draft, { kind: 'records_lost' }, recordsLostNotice(pull?.state === 'open'));
}
