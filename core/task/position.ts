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
  return position === (task?.card.position ?? 'unmapped') ? null : position;
}

/** Whether the next decision depends on who moved the card. Asking costs a request, so it is not always done. */
export function mustKnowMover(record: TaskRecord, settings: Settings): boolean {
  const position = newPosition(record, record.task, settings.tracker);
  const isGuarded = settings.permissions.people.length > 0 && !record.issue.isDirect;
  return isGuarded && (position === 'ready' || position === 'merging');
}
