import { byPriorityThenAge } from '../../../core/issue.ts';
import { DAY_MS, dayOf } from '../../../core/run/budget.ts';
import { phase } from '../schemas/common.ts';
import type { Overview } from '../schemas/overview.ts';
import type { TaskSummary } from '../schemas/task.ts';
import { iso, type ViewParts } from './parts.ts';
import type { IndexedTask } from './task-index.ts';

const SHOWN_DAYS = 30;
const SHOWN_TASKS = 100;

/** Most pressing first. */
const NEEDS: ((task: TaskSummary) => boolean)[] = [
  (task) => task.phase === 'waiting',
  (task) => task.reason_code === 'merge_blocked',
  (task) => task.phase === 'review',
];

type Process = Awaited<ReturnType<ViewParts['monitor']['processes']>>[number];

async function workersAndQueue({ monitor, settings }: ViewParts, processes: Process[], tasks: IndexedTask[]) {
  const started = await Promise.all(
    tasks.flatMap(({ run, issue: { identifier } }) =>
      run?.hasStarted ? monitor.run(run.id).then((record) => ({ id: run.id, identifier, holder: record?.holder })) : [],
    ),
  );
  const workers = processes
    .filter(({ isWorker }) => isWorker)
    .map(({ id, host, pid, startedAt, seenAt }) => ({
      id,
      host,
      pid,
      started_at: iso(startedAt),
      seen_at: iso(seenAt),
      runs: started.filter(({ holder }) => holder === id).map(({ holder, ...run }) => run),
    }));
  const active = workers.flatMap(({ runs }) => runs).length;
  const waiting = tasks.filter(({ run }) => run).length - active;
  return { workers, queue: { waiting, active, limit: settings().maxConcurrentAgents } };
}

async function spend({ monitor, clock, settings }: ViewParts): Promise<Overview['spend']> {
  const now = clock.now();
  const days = Array.from({ length: SHOWN_DAYS }, (_, ago) => dayOf(now - ago * DAY_MS)).reverse();
  const read = async (day: string) => {
    const { usd, tokens } = await monitor.spentOn(day);
    // Reserving and settling can leave a rounding error below zero.
    return { day, usd: Math.max(0, usd), tokens };
  };
  const { dayUsd, dayTokens } = settings().budget;
  return { days: await Promise.all(days.map(read)), day_limit_usd: dayUsd, day_limit_tokens: dayTokens };
}

/** An allowance whose time to reset has passed says nothing of the present. */
export async function rateLimits({ monitor, clock }: ViewParts): Promise<Overview['rate_limits']> {
  return (await monitor.allowances())
    .filter(({ resetsAt }) => resetsAt > clock.now())
    .map(({ resetsAt, ...allowance }) => ({ ...allowance, resets_at: iso(resetsAt) }));
}

/** The polled services that are failing, and what runs are waiting out, such as a model's provider. */
function outagesOf(polled: Overview['outages'], live: IndexedTask[]): Overview['outages'] {
  const reasons = new Set(live.flatMap(({ summary }) => (summary.reason_code === 'outage' ? summary.reason : [])));
  for (const { message } of polled) reasons.delete(message);
  return [...polled, ...[...reasons].slice(0, SHOWN_TASKS).map((message) => ({ source: 'tasks', message }))];
}

/** Workers on one machine share its engine. */
function engineOutages(processes: Process[]): Overview['outages'] {
  const byHost = new Map(processes.flatMap(({ host, outage }) => (outage ? [[host, outage] as const] : [])));
  return [...byHost].map(([host, outage]) => ({ source: `Docker on ${host}`, message: `On ${host}: ${outage}` }));
}

export async function overviewOf(parts: ViewParts, tasks: IndexedTask[]): Promise<Overview> {
  const { monitor } = parts;
  const [conditions, processes, polls] = await Promise.all([
    monitor.conditions(),
    monitor.processes(),
    monitor.polls(),
  ]);
  const counts = Object.fromEntries(phase.options.map((name) => [name, 0])) as Overview['tasks'];
  for (const { summary } of tasks) counts[summary.phase]++;
  const live = tasks.filter(({ isLive }) => isLive).sort((a, b) => byPriorityThenAge(a.issue, b.issue));
  const summaries = live.map(({ summary }) => summary);
  // Processes that read the same file say the same of it, though each may have it at another path.
  const problems = processes.flatMap(({ problems }) => problems);
  const distinct = new Map(problems.map((problem) => [`${problem.line} ${problem.key} ${problem.message}`, problem]));
  return {
    paused: conditions.paused,
    tasks: counts,
    needs_person: NEEDS.flatMap((needs) => summaries.filter(needs)).slice(0, SHOWN_TASKS),
    running: summaries.filter((task) => task.phase === 'running').slice(0, SHOWN_TASKS),
    ...(await workersAndQueue(parts, processes, live)),
    spend: await spend(parts),
    rate_limits: await rateLimits(parts),
    polled_at: iso(polls.board ?? null),
    outages: outagesOf([...conditions.outages, ...engineOutages(processes)], live),
    workflow_errors: [...distinct.values()],
  };
}
