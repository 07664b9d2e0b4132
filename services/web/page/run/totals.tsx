import { useMemo } from 'preact/hooks';
import { compact, count, dollars, elapsed } from '../lib/format.ts';
import type { Step } from './steps/step.ts';

function totalsOf(steps: readonly Step[]): Record<string, string> {
  const sum = (amount: (step: Step) => number | null | undefined) =>
    steps.reduce((total, step) => total + (amount(step) ?? 0), 0);
  const [first, last] = [steps[0], steps.at(-1)];
  return {
    Steps: count(sum(({ kind }) => Number(kind !== 'mark'))),
    Time: elapsed(first && last ? Date.parse(last.at) - Date.parse(first.at) + (first.ms ?? 0) : 0),
    Tokens: compact(sum(({ usage }) => usage && usage.input_tokens + usage.output_tokens)),
    Cost: steps.some(({ usage }) => usage?.usd === null) ? 'Unknown' : dollars(sum(({ usage }) => usage?.usd)),
  };
}

export function Totals({ steps }: { steps: readonly Step[] }) {
  const totals = useMemo(() => totalsOf(steps), [steps]);
  return (
    <dl class="run-totals">
      {Object.entries(totals).map(([name, value]) => (
        <div key={name}>
          <dt class="caption">{name}</dt>
          <dd class="figure">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
