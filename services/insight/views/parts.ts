import type { BuiltInBoard } from '../../../core/ports/board.ts';
import type { Clock } from '../../../core/ports/clock.ts';
import type { Monitor } from '../../../core/ports/monitor.ts';
import type { RunStore, StoredTask, TaskStore } from '../../../core/ports/store.ts';
import type { Settings } from '../../../core/settings.ts';
import type { Task } from '../../../core/task/task.ts';

/** What the views are read from. None of it calls a remote board or forge, or needs a server. */
export interface ViewParts {
  /** Those in force. It is the same object until they change. */
  settings(): Settings;
  tasks: TaskStore;
  runs: RunStore;
  monitor: Monitor;
  /** Null when the workflow uses another board. */
  board: BuiltInBoard | null;
  clock: Clock;
}

/** A task that has had its first decision. Until then there is nothing to show of it. */
export type KnownTask = StoredTask & { task: Task };

export async function loadKnown(tasks: TaskStore, id: string | null): Promise<KnownTask | null> {
  const stored = id === null ? null : await tasks.load(id);
  return stored?.task ? { ...stored, task: stored.task } : null;
}

export function iso(time: number): string;
export function iso(time: number | null): string | null;
export function iso(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}
