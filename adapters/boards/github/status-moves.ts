/** Reads who put an issue in its column of a project. */

import { sameName } from '../../../core/issue.ts';
import { closing, type Deed, isReturn } from '../labels/history.ts';
import { accountOf, historyOf, nodesIn, type Who } from './issue-nodes.ts';
import type { ItemDetail } from './project.ts';

/** An event and the status that it tells of are not stamped at the same instant. */
const SLACK_MS = 5_000;

/** A workflow's move may bear the name of whoever set the workflow up. */
const AUTOMATION: Who = { login: 'github-project-automation[bot]', type: 'Bot' };

export function statusChanges({ node }: ItemDetail, projectId: string): (Deed<Who> & { status: string })[] {
  return nodesIn(node.timelineItems).flatMap((event) =>
    event.__typename === 'ProjectV2ItemStatusChangedEvent' && event.project?.id === projectId
      ? {
          status: event.status,
          by: event.wasAutomated ? AUTOMATION : accountOf(event.actor),
          at: Date.parse(event.createdAt),
        }
      : [],
  );
}

/** The change of status, and whatever came later and brought the issue back. `unnamed` did it if no event says who. */
export function movesOf(
  item: ItemDetail,
  projectId: string,
  requiredLabels: readonly string[],
  unnamed: Who | null,
): Deed<Who>[] {
  const history = historyOf(item.node);
  if (item.node.state === 'CLOSED') return [closing(history)];
  const last = statusChanges(item, projectId).at(-1);
  const isTold = last && sameName(last.status, item.status) && last.at >= item.statusAt - SLACK_MS;
  const change = isTold ? last : { by: unnamed, at: item.statusAt };
  const back = history.events.findLast((event) => isReturn(event, requiredLabels) && event.at >= change.at);
  return back ? [change, back] : [change];
}
