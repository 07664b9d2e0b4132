import { byPriorityThenAge, type Comment } from '../../core/issue.ts';
import type { Observation } from '../../core/ports/store.ts';
import { digest } from '../../core/task/draft.ts';
import { positionOf } from '../../core/task/position.ts';
import type { Said } from '../../core/task/task.ts';
import type { PollerParts } from './poller.ts';
import { recover } from './recover.ts';

const RECHECK_BATCH = 50;

export type Report = (taskId: string, observation: Observation) => Promise<void>;

function asSaid(comments: readonly Comment[]): Said[] {
  return comments.map((comment) => ({ source: 'issue', comment }));
}

/** Reports what changed on the board. An issue becomes a task only by being seen in the ready column. */
export async function pollBoard(parts: PollerParts, report: Report): Promise<void> {
  const { outside, store, workflow } = parts;
  const { tracker } = workflow.current.settings;
  const board = outside.board();
  const cursor = await store.boardCursor(tracker.kind);
  // Under other settings, issues that have not changed may have become ready.
  const scope = digest(tracker);
  const changes = await board.poll(cursor?.value ?? null, await store.nextToRecheck(RECHECK_BATCH));
  if (!cursor) await recover(parts, report);
  if (cursor && cursor.scope !== scope) changes.issues.push(...(await board.poll(null, [])).issues);

  const issues = new Map(changes.issues.map((issue) => [issue.id, issue]));
  const threads = new Map<string, Comment[]>();
  for (const comment of changes.comments)
    threads.set(comment.issueId, [...(threads.get(comment.issueId) ?? []), comment]);
  const known = await store.known([...new Set([...issues.keys(), ...threads.keys()])]);

  for (const issue of [...issues.values()].sort(byPriorityThenAge)) {
    if (known.has(issue.id)) await report(issue.id, { issue, said: asSaid(threads.get(issue.id) ?? []) });
    else if (positionOf(issue, tracker) === 'ready') {
      await report(issue.id, { issue, said: asSaid(await board.comments(issue.id)) });
    }
  }
  for (const [issueId, comments] of threads) {
    if (known.has(issueId) && !issues.has(issueId)) await report(issueId, { said: asSaid(comments) });
  }
  for (const issueId of changes.gone) await report(issueId, { gone: true });

  if (changes.cursor !== cursor?.value || scope !== cursor.scope)
    await store.saveBoardCursor(tracker.kind, { scope, value: changes.cursor });
}
