import { count, dollars, plural } from '../../core/text/format.ts';
import { shortLine, table } from '../../core/text/table.ts';
import type { Overview } from '../../services/insight/schemas/overview.ts';
import type { TaskSummary } from '../../services/insight/schemas/task.ts';
import { overviewOf } from '../../services/insight/views/overview.ts';
import { TaskIndex } from '../../services/insight/views/task-index.ts';
import { safetyNetMs } from '../../services/poller/track-record.ts';
import { printable } from '../../support/terminal.ts';
import { styled } from '../print/style.ts';
import { type Place, withStores } from '../wiring/stores.ts';

const SHOWN_TASKS = 20;
/** A poll that is this many intervals late, and a minute, is not merely slow. */
const LATE_POLLS = 3;

export function status({ json, ...place }: Place & { json?: boolean }): Promise<number> {
  return withStores(place, async (stores) => {
    const tasks = await new TaskIndex(stores).all();
    const overview = await overviewOf(stores, tasks);
    const queued = tasks.map(({ summary }) => summary).filter(({ phase }) => phase === 'queued');
    if (json) {
      console.log(JSON.stringify({ ...overview, queued }, null, 2));
      return 0;
    }
    const { tracker, pollIntervalMs } = stores.settings();
    const intervalMs = tracker.kind === 'local' ? pollIntervalMs : safetyNetMs(pollIntervalMs);
    const polledSince = stores.clock.now() - Math.max(60_000, LATE_POLLS * intervalMs);
    const isControlUp =
      (await stores.monitor.processes()).length > 0 && Date.parse(overview.polled_at ?? '') > polledSince;
    console.log(styled('bold', headline(overview, isControlUp)));
    for (const trouble of troubles(overview)) console.log(styled('yellow', printable(trouble)));
    console.log(totals(overview));
    printTasks(
      'Needs a person',
      overview.needs_person,
      ({ reason, phase, pull_request }) => (phase === 'review' && pull_request?.url) || reason,
    );
    printTasks(
      'Running',
      overview.running,
      ({ reason, reason_code, latest_action }) => (reason_code === 'working' && latest_action?.text) || reason,
    );
    printTasks('Queued', queued, ({ reason }) => reason);
    return 0;
  });
}

function headline({ paused, workers, queue }: Overview, isControlUp: boolean): string {
  const state = isControlUp ? 'running' : workers.length > 0 ? 'not reading the board' : 'not running';
  const slots = `${plural(workers.length, 'worker')}, ${queue.active} of ${plural(queue.limit, 'slot')} in use`;
  return [
    state === 'not running' ? 'Drover is not running. Start it with `drover start`.' : `Drover is ${state}: ${slots}.`,
    ...(paused ? ['All runs are paused until `drover resume`.'] : []),
  ].join(' ');
}

function troubles({ outages, workflow_errors }: Overview): string[] {
  return [
    ...outages.map(({ message }) => message),
    ...workflow_errors.map(
      ({ file, line, key, message }) => `${file}${line ? `:${line}` : ''}: ${key ? `${key}: ` : ''}${message}`,
    ),
  ];
}

function totals({ tasks, spend }: Overview): string {
  const phases = Object.entries(tasks).flatMap(([phase, number]) => (number > 0 ? `${count(number)} ${phase}` : []));
  const { usd = 0, tokens = 0 } = spend.days.at(-1) ?? {};
  return `Tasks: ${phases.join(', ') || 'none'}. Today: ${dollars(usd)} of ${dollars(spend.day_limit_usd)}, ${plural(tokens, 'token')}.`;
}

function printTasks(title: string, tasks: readonly TaskSummary[], news: (task: TaskSummary) => string): void {
  if (tasks.length === 0) return;
  const rows = tasks.slice(0, SHOWN_TASKS).map((task) => {
    const { identifier, phase, usage } = task;
    const cost = usage.usd === null ? plural(usage.input_tokens + usage.output_tokens, 'token') : dollars(usage.usd);
    return [identifier, phase, cost, shortLine(printable(task.title), 40), shortLine(printable(news(task)), 120)];
  });
  const more = tasks.length > rows.length ? `\n  and ${count(tasks.length - rows.length)} more` : '';
  console.log(`\n${styled('bold', title)}\n${table(rows)}${more}`);
}
