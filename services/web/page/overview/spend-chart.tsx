import { useState } from 'preact/hooks';
import type { Overview } from '../../../api/contract.ts';
import { compact, dollars, roundedUp } from '../lib/format.ts';

type Day = Overview['spend']['days'][number];

const dayName = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const nameOf = ({ day }: Day) => dayName.format(new Date(day));
const figuresOf = ({ usd, tokens }: Omit<Day, 'day'>) => `${dollars(usd)} · ${compact(tokens)} tokens`;

/** In dollars, or in tokens if no model's price is known. */
export function SpendChart({ days }: { days: readonly Day[] }) {
  const [pointed, point] = useState<Day | null>(null);
  const total = {
    usd: days.reduce((sum, { usd }) => sum + usd, 0),
    tokens: days.reduce((sum, { tokens }) => sum + tokens, 0),
  };
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last || total.tokens === 0) return <p class="none">Nothing has been spent in the last 30 days.</p>;

  const [unit, format] = total.usd > 0 ? (['usd', dollars] as const) : (['tokens', compact] as const);
  const top = roundedUp(Math.max(...days.map((day) => day[unit])));
  return (
    <figure class="chart">
      <figcaption class="row figure">
        <span class="faint">{pointed ? nameOf(pointed) : `Last ${days.length} days`}</span>
        <span class="push">{figuresOf(pointed ?? total)}</span>
      </figcaption>
      <div class="chart-scale figure" aria-hidden="true">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <ol class="chart-bars" onPointerLeave={() => point(null)}>
        {days.map((day) => (
          <li key={day.day} aria-label={`${nameOf(day)}: ${figuresOf(day)}`} onPointerEnter={() => point(day)}>
            {day[unit] > 0 && <div style={{ height: `${(100 * day[unit]) / top}%` }} />}
          </li>
        ))}
      </ol>
      <div class="chart-days row" aria-hidden="true">
        <span>{nameOf(first)}</span>
        <span class="push">Today (UTC)</span>
      </div>
    </figure>
  );
}
