/** Drover's state in the shapes of Symphony's API, for the dashboards that were written for that. */

import type { RunRecord } from '../../../core/ports/monitor.ts';
import { actionOf } from '../../../core/run/action.ts';
import type { Count } from '../../../core/run/counts.ts';
import type { SymphonyIssue, SymphonyState } from '../schemas/symphony.ts';
import { rateLimits } from './overview.ts';
import { iso, type KnownTask, type ViewParts } from './parts.ts';
import { type IndexedTask, indexed } from './task-index.ts';

const RECENT_EVENTS = 20;

function tokens(input: number, output: number) {
  return { input_tokens: input, output_tokens: output, total_tokens: input + output };
}

function earlierRuns({ runCount, run }: IndexedTask): number {
  return runCount - (run ? 1 : 0);
}

function retryOf(task: IndexedTask, now: number): SymphonyIssue['retry'] {
  const { phase, reason, reason_code } = task.summary;
  const attempt = earlierRuns(task);
  if (!(phase === 'queued' && attempt > 0) && !(phase === 'running' && reason_code === 'outage')) return null;
  const dueAt = reason_code === 'day_budget' ? new Date(now).setUTCHours(24, 0, 0, 0) : now;
  return { attempt, due_at: iso(dueAt), error: reason };
}

function sessionOf({ issue }: IndexedTask, run: RunRecord): NonNullable<SymphonyIssue['running']> {
  return {
    state: issue.column,
    session_id: run.spec.id,
    turn_count: run.modelCalls,
    last_event: run.action?.type ?? null,
    last_message: run.action?.text ?? '',
    started_at: iso(run.startedAt),
    last_event_at: iso(run.action?.at ?? null),
    tokens: tokens(run.usage.inputTokens, run.usage.outputTokens),
  };
}

function total(counts: readonly Count[], name: Count['name'], kinds?: readonly string[]): number {
  const counted = counts.filter((count) => count.name === name && (kinds?.includes(count.labels.kind ?? '') ?? true));
  return counted.reduce((sum, { amount }) => sum + amount, 0);
}

export async function symphonyStateOf(parts: ViewParts, tasks: IndexedTask[]): Promise<SymphonyState> {
  const now = parts.clock.now();
  const [counts, limits] = await Promise.all([parts.monitor.counts(), rateLimits(parts)]);
  const running: SymphonyState['running'] = [];
  const retrying: SymphonyState['retrying'] = [];
  let seconds = total(counts, 'run_time_seconds');
  for (const task of tasks) {
    const issue = { issue_id: task.issue.id, issue_identifier: task.issue.identifier, issue_url: task.issue.url };
    const retry = retryOf(task, now);
    const run = task.run?.hasStarted ? await parts.monitor.run(task.run.id) : null;
    if (retry) retrying.push({ ...issue, ...retry });
    else if (run) running.push({ ...issue, ...sessionOf(task, run) });
    seconds += Math.max(0, now - (run?.startedAt ?? now)) / 1000;
  }
  return {
    generated_at: iso(now),
    counts: { running: running.length, retrying: retrying.length },
    running,
    retrying,
    codex_totals: {
      ...tokens(total(counts, 'tokens', ['input', 'cached']), total(counts, 'tokens', ['output'])),
      seconds_running: seconds,
    },
    rate_limits:
      limits.length === 0 ? null : Object.fromEntries(limits.map((each) => [`${each.service} ${each.resource}`, each])),
  };
}

export async function symphonyIssueOf(parts: ViewParts, known: KnownTask): Promise<SymphonyIssue> {
  const { state, runs } = known.task;
  const lastRunId = runs.at(-1) ?? '';
  const [lastRun, journal] = await Promise.all([parts.monitor.run(lastRunId), parts.runs.journal(lastRunId)]);
  const task = indexed(known, lastRun, parts.settings());
  const retry = retryOf(task, parts.clock.now());
  const hasFailed = state.phase === 'waiting' && state.wait.kind === 'failure';
  const logs = runs.map((id) => ({ label: id, path: null, url: `/api/v1/runs/${id}/events` }));
  return {
    issue_identifier: task.issue.identifier,
    issue_id: task.issue.id,
    status: retry ? 'retrying' : state.phase,
    workspace: { path: null },
    attempts: { restart_count: Math.max(0, runs.length - 1), current_retry_attempt: earlierRuns(task) },
    running: !retry && lastRun && task.run?.hasStarted ? sessionOf(task, lastRun) : null,
    retry,
    logs: { codex_session_logs: logs },
    recent_events: (journal?.entries ?? [])
      .slice(-RECENT_EVENTS)
      .map((entry) => ({ at: iso(entry.at), event: entry.type, message: actionOf(entry) ?? '' })),
    last_error: hasFailed || task.summary.reason_code === 'outage' ? task.summary.reason : null,
    tracked: task.summary,
  };
}
