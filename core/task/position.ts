import { hasLabels, type Issue, roleOf } from '../issue.ts';
import type { Settings, TrackerSettings } from '../settings.ts';
import type { Position, Task, TaskRecord } from './task.ts';

export function positionOf(issue: Issue, tracker: TrackerSettings): Position {
  if (issue.isDirect) return 'ready';
  const role = roleOf(issue, tracker.columns);
  return role === 'done' || role === 'canceled' || hasLabels(issue, tracker.requiredLabels) ? role : 'unmapped';
}

/** Moves into the other columns say nothing, since a board's own automations make them too. */
export function isCommanding(position: Position): boolean {
  return position !== 'working' && position !== 'needs_input' && position !== 'review';
}

/** Where the card has gone since Drover last accounted for it, if it has moved. */
export function newPosition(record: TaskRecord, task: Task | null, tracker: TrackerSettings): Position | null {
  const { issue, gone } = record;
  if (task && !gone && issue.updatedAt < task.card.updatedAt) return null;
  const position = gone ? 'unmapped' : positionOf(issue, tracker);
  if (position !== (task?.card.position ?? 'unmapped')) return position;
  // Someone who is told to move the card again may be quicker about it than a poll.
  return task && position === 'ready' && wasRefused(task) && entryOf(issue) !== task.card.entry ? position : null;
}

/** Tells one entry into a column from the next, on a board that gives provenance. */
export function entryOf({ provenance }: Issue): string | undefined {
  return provenance?.moves.map(({ by, at }) => `${by?.name} ${at}`).join();
}

/** It is stopped because of something that a stranger did. */
export function wasRefused({ state }: Task): boolean {
  return state.phase === 'stopped' && ['not_allowed', 'unvouched', 'withdrawn'].includes(state.reason);
}

/** Drover's own move there has landed, though its reply was lost. */
export function isOwnMove({ effects }: Task, position: Position): boolean {
  return effects.some((effect) => effect.kind === 'column' && effect.role === position);
}

/** Whether the next decision depends on who moved the card. Asking costs a request, so it is not always done. */
export function mustKnowMover(record: TaskRecord, settings: Settings): boolean {
  const position = newPosition(record, record.task, settings.tracker);
  const isGuarded = settings.permissions.people.length > 0 && !record.issue.isDirect && !record.issue.provenance;
  return isGuarded && (position === 'ready' || position === 'merging');
}
