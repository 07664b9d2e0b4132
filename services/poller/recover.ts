import { Refusal } from '../../core/errors.ts';
import { hasLabels, type Issue } from '../../core/issue.ts';
import { STATUS_KEY } from '../../core/task/effect.ts';
import type { Remains, Said } from '../../core/task/task.ts';
import type { Report } from './poll-board.ts';
import type { PollerParts } from './poller.ts';

/**
 * Looks for work that an empty store knows nothing of: issues in Drover's columns that have its status comment, and
 * those that its open pull requests name. On a board that Drover has never seen, there is none.
 */
export async function recover(parts: PollerParts, report: Report): Promise<void> {
  try {
    await reportRemains(parts, report);
  } catch (error) {
    // An outage passes, and the search is made again. A refusal would keep the board from ever being polled.
    if (!(error instanceof Refusal)) throw error;
    parts.log.warn({}, `Drover could not look for work that it began before this store was new. ${error.message}`);
  }
}

async function reportRemains({ outside, store, workflow }: PollerParts, report: Report): Promise<void> {
  const { tracker, repos } = workflow.current.settings;
  const board = outside.board();
  const { done: _, canceled: __, ...columns } = tracker.columns;
  const issues = new Map<string, Issue | null>();
  for (const issue of await board.issuesWithComment(STATUS_KEY, Object.values(columns))) issues.set(issue.id, issue);

  const pulls = new Map<string, NonNullable<Remains['pull']>>();
  for (const { url } of repos) {
    for (const pull of await outside.forge(url).ownPullRequests()) {
      if (pulls.get(pull.issueId)?.state !== 'open') pulls.set(pull.issueId, { ...pull, repoUrl: url });
      if (pull.state === 'open' && !issues.has(pull.issueId)) issues.set(pull.issueId, await board.issue(pull.issueId));
    }
  }

  const known = await store.known([...issues.keys()]);
  for (const issue of issues.values()) {
    if (!issue || issue.closed || known.has(issue.id) || !hasLabels(issue, tracker.requiredLabels)) continue;
    const pull = pulls.get(issue.id) ?? null;
    const feedback = pull?.state === 'open' ? await outside.forge(pull.repoUrl).feedback(pull.number) : [];
    const said: Said[] = [
      ...(await board.comments(issue.id)).map((comment) => ({ source: 'issue', comment }) as const),
      ...feedback.map((each) => ({ source: 'pull_request', feedback: each }) as const),
    ];
    await report(issue.id, { issue, said, remains: { pull } });
  }
}
