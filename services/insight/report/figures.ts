/** Each figure of the report. docs/evaluation.md defines them. */

import { median, sum } from '../../../core/eval/statistics/rates.ts';
import type { Issue } from '../../../core/issue.ts';
import type { Usage } from '../../../core/run/budget.ts';
import { type Attempt, hasEnded, type Setback } from '../../../core/task/history.ts';
import type { ReportFigures } from '../schemas/report.ts';
import { usageView } from '../views/run.ts';
import { isIn, type Period } from './period.ts';

/** `usage` is null where the records do not tell it. */
export type CostedAttempt = Attempt & { issue: Issue; usage: Usage | null };
export type IssueSetback = Setback & { issue: Issue };

/** The attempts that ended or reached review in the period, or are under way in it, and its setbacks. */
export interface Events {
  attempts: CostedAttempt[];
  setbacks: IssueSetback[];
}

/** Null where that turns on something that is not known, or is still to come. */
export function mergedFirstTime({ result, rounds, lines }: Attempt): boolean | null {
  if (result !== 'merged') return result === 'closed' ? false : null;
  if (rounds && rounds.review > 0) return false;
  return rounds && lines && lines.changed === 0;
}

export function totalOf(usages: readonly (Usage | null)[]): Usage {
  const known = usages.filter((usage) => usage !== null);
  return {
    inputTokens: sum(known.map(({ inputTokens }) => inputTokens)),
    outputTokens: sum(known.map(({ outputTokens }) => outputTokens)),
    usd: usages.every((usage) => typeof usage?.usd === 'number') ? sum(known.map(({ usd }) => usd ?? 0)) : null,
  };
}

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/** Most frequent first. */
export function byCause(setbacks: readonly IssueSetback[]) {
  return [...groupBy(setbacks, ({ cause }) => cause)].sort(
    ([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.localeCompare(b),
  );
}

function share(amount: number, of: number): number | null {
  return of === 0 ? null : amount / of;
}

function rateOf(verdicts: readonly (boolean | null)[]): ReportFigures['merge_rate'] {
  const [count, of] = [verdicts.filter(Boolean).length, verdicts.filter((verdict) => verdict !== null).length];
  return { rate: share(count, of), count, of };
}

function mergedAmong(attempts: readonly CostedAttempt[]): CostedAttempt[] {
  return attempts.filter(({ result }) => result === 'merged');
}

/** What did not merge is part of the price of what did. */
function costOf(ended: readonly CostedAttempt[]): ReportFigures['cost'] {
  const known = ended.filter(({ usage }) => usage !== null);
  const priced = known.filter(({ usage }) => usage?.usd !== null);
  const usd = sum(priced.map(({ usage }) => usage?.usd ?? 0));
  const merged = mergedAmong(priced).length;
  const { inputTokens, outputTokens } = totalOf(known.map(({ usage }) => usage));
  return {
    usd_per_merged: share(usd, merged),
    usd,
    merged,
    unpriced: ended.length - priced.length,
    tokens_per_merged: share(inputTokens + outputTokens, mergedAmong(known).length),
  };
}

function readyToReview(attempts: readonly Attempt[], period: Period): ReportFigures['ready_to_review'] {
  const seconds = attempts
    .flatMap(({ readyAt, reviewAt }) =>
      readyAt !== null && reviewAt !== null && isIn(period, reviewAt) ? Math.max(0, reviewAt - readyAt) / 1000 : [],
    )
    .sort((a, b) => a - b);
  const p90 = seconds[Math.ceil(0.9 * seconds.length) - 1] ?? null;
  return { median_seconds: median(seconds), p90_seconds: p90, of: seconds.length };
}

export function figuresOf({ attempts, setbacks }: Events, period: Period, now: number): ReportFigures {
  const ended = attempts.filter(({ endedAt }) => isIn(period, endedAt));
  const underWay = attempts.filter(({ result }) => !hasEnded(result) && isIn(period, now));
  const those = (among: CostedAttempt[], wanted: Attempt['result']) => among.filter(({ result }) => result === wanted);
  const [merged, closed] = [those(ended, 'merged'), those(ended, 'closed')];
  const rounds = merged.flatMap(({ rounds }) => rounds?.review ?? []);
  const lines = merged.flatMap(({ lines }) => lines ?? []);
  return {
    merged: merged.length,
    closed: closed.length,
    abandoned: those(ended, 'abandoned').length,
    under_way: {
      open: those(underWay, 'open').length,
      working: those(underWay, 'working').length,
      usage: usageView(totalOf(underWay.map(({ usage }) => usage))),
    },
    merge_rate: rateOf([...merged, ...closed].map(({ result }) => result === 'merged')),
    first_time_merge_rate: rateOf([...merged, ...closed].map(mergedFirstTime)),
    cost: costOf(ended),
    ready_to_review: readyToReview(attempts, period),
    review_rounds: { total: sum(rounds), of: rounds.length },
    lines_by_people: {
      rewritten: sum(lines.map(({ rewritten }) => rewritten)),
      changed: sum(lines.map(({ changed }) => changed)),
      of: lines.length,
    },
    failures: byCause(setbacks).map(([cause, { length }]) => ({ cause, times: length })),
  };
}
