import { Misconfiguration } from '../../../core/errors.ts';
import { DAY_MS, dayOf } from '../../../core/run/budget.ts';

/** Whole UTC days, as budgets count them. `to` is the first instant after them, and either end may be infinite. */
export interface Period {
  from: number;
  to: number;
}

const DEFAULT_SINCE = '30d';

function startOf(day: string): number | null {
  const time = /^\d{4}-\d\d-\d\d$/.test(day) ? Date.parse(day) : Number.NaN;
  // The parser takes 30 February for a day in March.
  return Number.isNaN(time) || dayOf(time) !== day ? null : time;
}

/** `since` is a day, `all`, or a number of days or weeks that end with `until` or today. */
export function periodOf({ since = DEFAULT_SINCE, until }: { since?: string; until?: string }, now: number): Period {
  const lastDay = startOf(until ?? dayOf(now));
  if (lastDay === null) {
    throw new Misconfiguration(`The period cannot end at ${JSON.stringify(until)}.`, 'Give a day, such as 2026-01-31.');
  }
  const [, amount, unit] = /^([1-9]\d{0,3})([dw])$/.exec(since) ?? [];
  const days = Number(amount) * (unit === 'w' ? 7 : 1);
  const from = since === 'all' ? -Infinity : amount ? lastDay - (days - 1) * DAY_MS : startOf(since);
  if (from === null) {
    const fix = 'Give days or weeks, such as 7d or 4w, a day such as 2026-01-01, or all.';
    throw new Misconfiguration(`The period cannot begin at ${JSON.stringify(since)}.`, fix);
  }
  if (from > lastDay) {
    throw new Misconfiguration(`The period would begin on ${since}, after ${dayOf(lastDay)}.`, 'Give an earlier day.');
  }
  return { from, to: until === undefined ? Infinity : lastDay + DAY_MS };
}

export function isIn({ from, to }: Period, time: number | null): boolean {
  return time !== null && time >= from && time < to;
}

export function daysOf({ from, to }: Period): { since: string | null; until: string | null } {
  return { since: from === -Infinity ? null : dayOf(from), until: to === Infinity ? null : dayOf(to - 1) };
}
