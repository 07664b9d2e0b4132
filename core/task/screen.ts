/**
 * Keeps what strangers write in an issue from the agent. Their words count only up to the moment when an allowed person
 * vouched for the issue, by moving it to ready.
 */

import { type Act, type Issue, isAllowed, movedAt, type Provenance } from '../issue.ts';
import type { Settings } from '../settings.ts';
import { readComment } from '../text/commands.ts';
import { withoutHidden } from '../text/markdown.ts';
import { isOwnMove, newPosition } from './position.ts';
import type { Admitted, Incoming, TaskRecord } from './task.ts';

export interface Screening {
  /** With only as much of its title and description as the agent may read. */
  issue: Issue;
  admitted?: Admitted;
  /** Whose writing that leaves out. */
  writer?: string;
}

export function strangerAmong(acts: readonly Act[], people: readonly string[]): Act | undefined {
  return acts.findLast(({ by }) => !isAllowed(by, people));
}

/** It depends on the record alone, so that all of a decision, and what is looked up for it, sees the same text. */
export function screen(record: TaskRecord, settings: Settings): Screening {
  const { issue, task } = record;
  const { provenance } = issue;
  if (!provenance) return { issue };
  const { people } = settings.permissions;
  const vouchedAt = Math.max(task?.admitted?.vouchedAt ?? 0, ...vouchesIn(record, provenance, settings));
  const writes = [{ by: provenance.author, at: 0 }, ...provenance.edits];
  const text = strangerAmong(writes, people)
    ? { title: withoutHidden(issue.title), description: withoutHidden(issue.description) }
    : { title: issue.title, description: issue.description };
  // Of an edit and a move at one time, the edit may have been the later.
  const unvouched = writes.filter(({ at }) => at >= vouchedAt);
  const stranger = strangerAmong(unvouched, people);
  if (!stranger) return { issue: { ...issue, ...text }, admitted: { ...text, vouchedAt } };

  const { title, description } = task?.admitted ?? { title: issue.identifier, description: '' };
  const wasUndone = title === text.title && description === text.description;
  const writer = wasUndone ? undefined : (stranger.by?.name ?? 'someone');
  return { issue: { ...issue, title, description }, admitted: task?.admitted, writer };
}

/** The times at which an allowed person, in what is new in the record, stood behind the issue as it then read. */
function vouchesIn(record: TaskRecord, { moves, edits }: Provenance, { tracker, permissions }: Settings): number[] {
  const { issue, task, incoming } = record;
  const isNewlyReady = newPosition(record, task, tracker) === 'ready' && !(task && isOwnMove(task, 'ready'));
  const byMove = isNewlyReady && !strangerAmong(moves, permissions.people) ? [movedAt(issue)] : [];
  // A retry is the answer to a card that says why it did not start. Later on, it says nothing of the text.
  if (!task || task.admitted) return byMove;

  const byRetry = (said: Incoming): number[] => {
    if (said.source === 'api')
      return said.command.name === 'retry' ? [Math.max(0, ...edits.map(({ at }) => at)) + 1] : [];
    if (said.source !== 'issue' || said.edited || !isAllowed(said.comment.author, permissions.people)) return [];
    return readComment(said.comment.body).commands.some(({ name }) => name === 'retry') ? [said.comment.createdAt] : [];
  };
  return [...byMove, ...incoming.flatMap(byRetry)];
}
