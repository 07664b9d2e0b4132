/** What came of the work in a period. It follows from the tasks' histories alone, so no journal is needed. */

import type { Issue } from '../../../core/issue.ts';
import type { Usage } from '../../../core/run/budget.ts';
import { hasEnded, type Setup } from '../../../core/task/history.ts';
import type { Report, ReportAttempt, ReportGroup } from '../schemas/report.ts';
import { iso } from '../views/parts.ts';
import { usageView } from '../views/run.ts';
import type { IndexedTask } from '../views/task-index.ts';
import { isAgents, MEANINGS } from './causes.ts';
import { byCause, type CostedAttempt, type Events, figuresOf, groupBy, mergedFirstTime, totalOf } from './figures.ts';
import { daysOf, isIn, type Period } from './period.ts';

const SHOWN_ATTEMPTS = 50;
const SHOWN_ISSUES = 20;

type ReportedTask = Pick<IndexedTask, 'issue' | 'history' | 'usage'>;

function between(before: Usage | null, after: Usage | null): Usage | null {
  if (!before || !after) return null;
  return {
    inputTokens: after.inputTokens - before.inputTokens,
    outputTokens: after.outputTokens - before.outputTokens,
    usd: before.usd === null || after.usd === null ? null : after.usd - before.usd,
  };
}

/** Each has spent what the task did until the next began. */
function attemptsOf({ issue, history: { attempts }, usage }: ReportedTask): CostedAttempt[] {
  return attempts.map((attempt, index) => {
    const next = attempts[index + 1];
    return { ...attempt, issue, usage: between(attempt.usageBefore, next ? next.usageBefore : usage) };
  });
}

function issueView({ identifier, title, url }: Issue) {
  return { identifier, title, url };
}

function versionOf({ workflowHash }: Setup): string | null {
  return workflowHash?.slice(0, 8) ?? null;
}

function lastEventOf({ endedAt, reviewAt, readyAt }: CostedAttempt): number {
  return endedAt ?? reviewAt ?? readyAt ?? 0;
}

function attemptView(attempt: CostedAttempt): ReportAttempt {
  const { rounds, usage } = attempt;
  return {
    ...issueView(attempt.issue),
    result: attempt.result,
    pull_request: attempt.pull,
    repository: attempt.repoUrl,
    model: attempt.model,
    workflow: versionOf(attempt),
    ready_at: iso(attempt.readyAt),
    review_at: iso(attempt.reviewAt),
    ended_at: iso(attempt.endedAt),
    review_rounds: rounds?.review ?? null,
    repair_rounds: rounds?.repair ?? null,
    lines_by_people: attempt.lines,
    merged_first_time: mergedFirstTime(attempt),
    usage: usage && usageView(usage),
  };
}

function failuresOf({ setbacks }: Events): Report['failures'] {
  return byCause(setbacks).map(([cause, own]) => {
    const issues = [...new Set(own.toSorted((a, b) => b.at - a.at).map(({ issue }) => issue))];
    return {
      cause,
      times: own.length,
      meaning: MEANINGS[cause],
      is_agents: isAgents(cause),
      issue_count: issues.length,
      issues: issues.slice(0, SHOWN_ISSUES).map(issueView),
    };
  });
}

function proposalsOf(tasks: readonly ReportedTask[], period: Period): Report['proposals'] {
  return tasks
    .flatMap(({ history }) => history.proposals)
    .sort((a, b) => b.at - a.at)
    .flatMap(({ issue, title, at }) =>
      issue && isIn(period, at) ? { identifier: issue.identifier, title, url: issue.url, filed_at: iso(at) } : [],
    );
}

export function reportOf(tasks: readonly ReportedTask[], period: Period, now: number): Report {
  const onBoard = tasks.filter(({ issue }) => !issue.isDirect);
  const direct = tasks.filter(({ issue }) => issue.isDirect && isIn(period, issue.createdAt));
  const ever: Events = {
    attempts: onBoard.flatMap(attemptsOf),
    setbacks: onBoard.flatMap(({ issue, history }) => history.setbacks.map((setback) => ({ ...setback, issue }))),
  };
  const events: Events = {
    attempts: ever.attempts.filter(
      ({ result, reviewAt, endedAt }) => isIn(period, hasEnded(result) ? endedAt : now) || isIn(period, reviewAt),
    ),
    setbacks: ever.setbacks.filter(({ at }) => isIn(period, at)),
  };

  const groups = (nameOf: (setup: Setup) => string | null): ReportGroup[] => {
    const [attempts, setbacks] = [groupBy(events.attempts, nameOf), groupBy(events.setbacks, nameOf)];
    const firstUse = firstUses(ever, nameOf);
    const age = (name: string | null) => (name === null ? -1 : (firstUse.get(name) ?? 0));
    return [...new Set([...attempts.keys(), ...setbacks.keys()])]
      .sort((a, b) => age(b) - age(a) || String(a).localeCompare(String(b)))
      .map((name) => ({
        name,
        first_used_at: iso(name === null ? null : (firstUse.get(name) ?? null)),
        ...figuresOf({ attempts: attempts.get(name) ?? [], setbacks: setbacks.get(name) ?? [] }, period, now),
      }));
  };
  const latest = events.attempts.toSorted((a, b) => lastEventOf(b) - lastEventOf(a)).slice(0, SHOWN_ATTEMPTS);
  return {
    period: daysOf(period),
    total: figuresOf(events, period, now),
    by_repository: groups(({ repoUrl }) => repoUrl),
    by_model: groups(({ model }) => model),
    by_workflow: groups(versionOf),
    failures: failuresOf(events),
    attempts: latest.map(attemptView),
    proposals: proposalsOf(onBoard, period),
    direct: { tasks: direct.length, usage: usageView(totalOf(direct.map(({ usage }) => usage))) },
  };
}

/** An attempt may have become ready long before its setup was first used, but it reached review with that setup. */
function firstUses({ attempts, setbacks }: Events, nameOf: (setup: Setup) => string | null) {
  const first = new Map<string | null, number>();
  const note = (setup: Setup, at: number | null) => {
    if (at !== null) first.set(nameOf(setup), Math.min(at, first.get(nameOf(setup)) ?? at));
  };
  for (const attempt of attempts) note(attempt, attempt.reviewAt ?? attempt.endedAt ?? attempt.readyAt);
  for (const setback of setbacks) note(setback, setback.at);
  return first;
}
