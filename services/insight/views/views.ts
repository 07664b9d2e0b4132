import type { Period } from '../report/period.ts';
import { reportOf } from '../report/report.ts';
import { boardViewer } from './board.ts';
import { conversationOf } from './conversation.ts';
import { Milestones } from './milestones.ts';
import { overviewOf } from './overview.ts';
import { type KnownTask, loadKnown, type ViewParts } from './parts.ts';
import { runView } from './run.ts';
import { taskPage, taskView } from './task.ts';
import { TaskIndex } from './task-index.ts';

export type Views = ReturnType<typeof openViews>;

/** What the API, the page and the commands show. Nothing is read until it is asked for, and asking again is cheap. */
export function openViews(parts: ViewParts) {
  const index = new TaskIndex(parts);
  const milestones = new Milestones(parts.runs);
  return {
    index,
    milestones,
    board: boardViewer(parts, index),
    overview: async () => overviewOf(parts, await index.all()),
    report: async (period: Period) => reportOf(await index.all(), period, parts.clock.now()),
    /** Null for an issue that has no task. */
    find: async (identifier: string) => loadKnown(parts.tasks, await parts.tasks.idOf(identifier)),
    task: (known: KnownTask) => taskView(parts, known),
    tasks: (cursor: number | null, limit: number) => taskPage(parts, cursor, limit),
    conversation: (known: KnownTask) => conversationOf(parts, milestones, known),
    run: (id: string) => runView(parts, id),
  };
}
