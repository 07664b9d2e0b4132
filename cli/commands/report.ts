import { periodOf } from '../../services/insight/report/period.ts';
import { reportOf } from '../../services/insight/report/report.ts';
import { wholeHistory } from '../../services/insight/views/history.ts';
import { TaskIndex } from '../../services/insight/views/task-index.ts';
import { reportText } from '../print/report.ts';
import { type Place, type Stores, taskNamed, withStores } from '../wiring/stores.ts';

type Options = Place & { json?: boolean; since?: string; until?: string };

export async function report(issue: string | undefined, { json, since, until, ...place }: Options): Promise<number> {
  const now = Date.now();
  const period = periodOf({ since: since ?? (issue === undefined ? undefined : 'all'), until }, now);
  return withStores(place, async (stores) => {
    const tasks = issue === undefined ? await new TaskIndex(stores).all() : [await oneTask(stores, issue)];
    const result = reportOf(tasks, period, now);
    console.log(json ? JSON.stringify(result, null, 2) : reportText(result, { isOfOneIssue: issue !== undefined }));
    return 0;
  });
}

async function oneTask(stores: Stores, identifier: string) {
  const { issue, task, usage } = await taskNamed(stores, identifier);
  return { issue, usage, history: await wholeHistory(stores.monitor, task) };
}
