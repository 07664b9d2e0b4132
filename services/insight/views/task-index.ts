import { isDeepStrictEqual } from 'node:util';
import type { Issue } from '../../../core/issue.ts';
import type { Conditions, RunRecord } from '../../../core/ports/monitor.ts';
import type { Usage } from '../../../core/run/budget.ts';
import type { Settings } from '../../../core/settings.ts';
import { type History, historyOf } from '../../../core/task/history.ts';
import { isLive } from '../../../core/task/task.ts';
import type { TaskSummary } from '../schemas/task.ts';
import { wholeHistory } from './history.ts';
import { inTurn } from './in-turn.ts';
import { type KnownTask, loadKnown, type ViewParts } from './parts.ts';
import { taskSummary } from './task.ts';

/** Small enough that the reconciler's commands, on the same connection, are not held up. */
const BATCH = 100;

export interface IndexedTask {
  /** Without its description. */
  issue: Issue;
  gone: boolean;
  isLive: boolean;
  summary: TaskSummary;
  runCount: number;
  usage: Usage;
  history: History;
  /** The run that is queued or in progress. */
  run: { id: string; hasStarted: boolean } | null;
}

export function indexed(known: KnownTask, lastRun: RunRecord | null, settings: Settings): IndexedTask {
  const { task, issue, gone, progress, outcome } = known;
  return {
    issue: { ...issue, description: '' },
    gone,
    isLive: isLive(task),
    summary: taskSummary(known, lastRun, settings),
    runCount: task.runs.length,
    usage: known.usage,
    history: historyOf(task),
    run: task.run && !outcome ? { id: task.run.id, hasStarted: progress !== null } : null,
  };
}

/** A summary of every task. The first reading loads them all, and later ones only those that have changed. */
export class TaskIndex {
  readonly #parts: ViewParts;
  /** Null for a task that has had no decision yet. */
  readonly #tasks = new Map<string, IndexedTask | null>();
  readonly #refresh = inTurn(() => this.#catchUp());
  #seen: { cursor: number; settings: Settings; conditions: Conditions } | null = null;

  constructor(parts: ViewParts) {
    this.#parts = parts;
  }

  async all(): Promise<IndexedTask[]> {
    await this.#refresh();
    return [...this.#tasks.values()].filter((task) => task !== null);
  }

  async #catchUp(): Promise<void> {
    const { monitor } = this.#parts;
    const settings = this.#parts.settings();
    const seen = this.#seen?.settings === settings ? this.#seen : null;
    const [changes, conditions] = await Promise.all([monitor.changedTasks(seen?.cursor ?? null), monitor.conditions()]);
    const stale = new Set(changes.ids);
    if (!isDeepStrictEqual(conditions, seen?.conditions)) {
      for (const [id, task] of this.#tasks) if (task?.isLive) stale.add(id);
    }
    await this.#load([...stale], settings);
    // Tasks are never deleted, so the store has been emptied or restored from a backup.
    if (this.#tasks.size !== changes.total || changes.cursor < (seen?.cursor ?? 0)) {
      this.#seen = null;
      this.#tasks.clear();
      await this.#load((await monitor.changedTasks(null)).ids, settings);
    }
    this.#seen = { cursor: changes.cursor, settings, conditions };
  }

  async #load(ids: readonly string[], settings: Settings): Promise<void> {
    for (let start = 0; start < ids.length; start += BATCH) {
      const batch = ids.slice(start, start + BATCH);
      await Promise.all(batch.map(async (id) => this.#tasks.set(id, await this.#read(id, settings))));
    }
  }

  async #read(id: string, settings: Settings): Promise<IndexedTask | null> {
    const known = await loadKnown(this.#parts.tasks, id);
    if (!known) return null;
    const lastRunId = known.task.runs.at(-1);
    const { monitor } = this.#parts;
    const lastRun = lastRunId === undefined ? null : await monitor.run(lastRunId);
    return { ...indexed(known, lastRun, settings), history: await wholeHistory(monitor, known.task) };
  }
}
