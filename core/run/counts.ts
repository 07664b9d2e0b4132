import type { JournalEvent } from './journal.ts';
import type { RunSpec } from './spec.ts';

/** An amount in a running total. Every label has a small, fixed set of values. */
export interface Count {
  name: 'runs' | 'steps' | 'tokens' | 'usd' | 'checks' | Timing | `${Timing}_seconds`;
  labels: Record<string, string>;
  amount: number;
}

/** Upper bounds in seconds. A timing is counted under the label `le` of the first that it fits. */
export const BUCKETS = {
  step_time: [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300],
  run_time: [10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200],
};

export type Timing = keyof typeof BUCKETS;

export const STOPPED_RUN: Count = { name: 'runs', labels: { outcome: 'stopped' }, amount: 1 };

function timed(name: Timing, labels: Count['labels'], ms: number): Count[] {
  const seconds = Math.max(0, ms) / 1000;
  const le = String(BUCKETS[name].find((bound) => seconds <= bound) ?? '+Inf');
  return [
    { name, labels: { ...labels, le }, amount: 1 },
    { name: `${name}_seconds`, labels, amount: seconds },
  ];
}

function step(kind: 'model' | 'tool', ms: number): Count[] {
  return [{ name: 'steps', labels: { kind }, amount: 1 }, ...timed('step_time', { kind }, ms)];
}

/** What an event adds to the totals. `runMs` is how long ago its run began. */
export function countsOf({ type, data }: JournalEvent, spec: Pick<RunSpec, 'models'>, runMs: number): Count[] {
  switch (type) {
    case 'model_call': {
      const model = Object.values(spec.models).some(({ name }) => name === data.model) ? data.model : 'other';
      const { inputTokens, cachedTokens, outputTokens } = data.usage;
      return [
        ...step('model', data.ms),
        { name: 'tokens', labels: { model, kind: 'input' }, amount: inputTokens - cachedTokens },
        { name: 'tokens', labels: { model, kind: 'cached' }, amount: cachedTokens },
        { name: 'tokens', labels: { model, kind: 'output' }, amount: outputTokens },
        { name: 'usd', labels: { model }, amount: data.usd ?? 0 },
      ];
    }
    case 'tool_call':
      return step('tool', data.ms);
    case 'check':
      return [{ name: 'checks', labels: { result: data.result }, amount: 1 }];
    case 'ended':
      return [{ name: 'runs', labels: { outcome: data.kind }, amount: 1 }, ...timed('run_time', {}, runMs)];
    default:
      return [];
  }
}
