import type { RunRecord } from '../../../core/ports/monitor.ts';
import { type Outcome, verificationOf } from '../../../core/run/outcome.ts';
import type { Settings } from '../../../core/settings.ts';
import { limitsOf } from '../../../core/task/choices.ts';
import { approvalId, isLive, type Task, type Wait } from '../../../core/task/task.ts';
import { withNothingHidden } from '../../../core/text/format.ts';
import { standingOf } from '../../../core/text/standing.ts';
import type { TaskPage, TaskSummary, TaskView } from '../schemas/task.ts';
import { type KnownTask, loadKnown, type ViewParts } from './parts.ts';
import { actionView, runSummary, usageView } from './run.ts';

export function taskSummary(known: KnownTask, lastRun: RunRecord | null, settings: Settings): TaskSummary {
  const { task, issue } = known;
  const { code, reason, next } = standingOf(task, known, settings);
  const { pull, evidence = null, branch = null } = task.work ?? {};
  return {
    identifier: issue.identifier,
    title: issue.title,
    url: issue.url,
    phase: task.state.phase,
    reason,
    reason_code: code,
    next_step: next,
    latest_action: actionView(lastRun),
    branch,
    pull_request: pull ? { number: pull.number, url: pull.url, state: pull.state, head_sha: pull.headSha } : null,
    verification: pull ? verificationOf(evidence, pull.headSha) : null,
    usage: usageView(known.usage),
  };
}

function approvalOf(id: string | null, wait: Wait | null, outcome: Outcome | null): TaskView['approval'] {
  if (id === null) return null;
  if (wait?.kind === 'plan_approval') {
    return { id, kind: 'plan', plan: outcome?.kind === 'planned' ? outcome.plan : null, diff: null, requests: [] };
  }
  if (wait?.kind !== 'approval') return null;
  const requests = wait.requests.map(({ action, subject }) => ({ action, subject: withNothingHidden(subject) }));
  const diff = (outcome?.kind === 'needs_approval' && outcome.diff) || null;
  return { id, kind: 'requests', plan: null, diff, requests };
}

function failureOf(wait: Wait | null, outcome: Outcome | null): TaskView['failure'] {
  if (wait?.kind !== 'failure') return null;
  const { message, fix } = wait.failure;
  // Not every failure is a run's, so the last run's output may be that of an earlier one.
  const output = outcome?.kind === 'failed' && outcome.failure.message === message ? outcome.failure.output : null;
  return { message, fix, output };
}

function commandsFor(task: Task, wait: Wait | null): TaskView['commands'] {
  if (wait?.kind === 'approval' || wait?.kind === 'plan_approval') return ['approve', 'deny', 'stop'];
  if (wait) return wait.kind === 'budget' && wait.limit !== 'issueTokens' ? ['stop'] : ['retry', 'stop'];
  if (task.state.phase === 'stopped') return ['retry'];
  return isLive(task) ? ['stop'] : [];
}

export async function taskView({ monitor, settings }: ViewParts, known: KnownTask): Promise<TaskView> {
  const { task, issue } = known;
  const runs = await Promise.all(task.runs.map((id) => monitor.run(id)));
  const lastRun = runs.at(-1) ?? null;
  const outcome = lastRun?.outcome ?? null;
  const wait = task.state.phase === 'waiting' ? task.state.wait : null;
  return {
    ...taskSummary(known, lastRun, settings()),
    description: issue.description,
    column: issue.column,
    labels: issue.labels,
    priority: issue.priority,
    plan: task.plan,
    question: wait?.kind === 'question' && outcome?.kind === 'asked' ? outcome.question : null,
    approval: approvalOf(approvalId(task), wait, outcome),
    failure: failureOf(wait, outcome),
    commands: commandsFor(task, wait),
    budget_usd: limitsOf(task, settings()).issueUsd,
    runs: task.runs.map((id, index) => runSummary(id, runs[index] ?? null)),
  };
}

export async function taskPage(parts: ViewParts, cursor: number | null, limit: number): Promise<TaskPage> {
  const { ids, next } = await parts.tasks.list(cursor, limit);
  const known = (await Promise.all(ids.map((id) => loadKnown(parts.tasks, id)))).filter((each) => each !== null);
  return { tasks: await Promise.all(known.map((each) => taskView(parts, each))), next };
}
