import { BUCKETS, type Count, type Timing } from '../../core/run/counts.ts';
import type { Overview } from './schemas/overview.ts';

interface Sample {
  labels?: Record<string, string>;
  value: number;
  /** For the parts of a histogram. */
  metricName?: string;
}

export interface Readings {
  overview: Overview;
  counts: Count[];
  /** When each source was last polled with success. */
  polls: Record<string, number>;
  /** The polled services that the workflow now names. */
  sources: string[];
}

function metric(type: 'counter' | 'gauge' | 'histogram', name: string, help: string, values: Sample[]) {
  return { type, name: `drover_${name}`, help, values: values.map((each) => ({ labels: {}, ...each })) };
}

function totals(counts: readonly Count[], name: Count['name']): Sample[] {
  return counts.filter((count) => count.name === name).map(({ labels, amount }) => ({ labels, value: amount }));
}

function histogram(counts: readonly Count[], timing: Timing, name: string, help: string, kinds: (string | null)[]) {
  const values = kinds.flatMap((kind) => {
    const labels: Count['labels'] = kind === null ? {} : { kind };
    const sum = (of: Count['name'], bound = Infinity) =>
      totals(counts, of)
        .filter(
          ({ labels = {} }) => (labels.kind ?? null) === kind && (bound === Infinity || Number(labels.le) <= bound),
        )
        .reduce((sum, { value }) => sum + value, 0);
    const part = (suffix: string, value: number, more = {}) => ({
      metricName: `drover_${name}_${suffix}`,
      labels: { ...labels, ...more },
      value,
    });
    return [
      ...BUCKETS[timing].map((bound) => part('bucket', sum(timing, bound), { le: String(bound) })),
      part('bucket', sum(timing), { le: '+Inf' }),
      part('sum', sum(`${timing}_seconds`)),
      part('count', sum(timing)),
    ];
  });
  return metric('histogram', name, help, values);
}

function counted({ counts }: Readings) {
  return [
    metric('counter', 'runs_total', 'Runs that have ended.', totals(counts, 'runs')),
    metric('counter', 'steps_total', 'Model calls and tool calls.', totals(counts, 'steps')),
    metric('counter', 'checks_total', "Runs of the repository's checks.", totals(counts, 'checks')),
    metric('counter', 'tokens_total', 'Tokens of finished model calls.', totals(counts, 'tokens')),
    metric(
      'counter',
      'cost_usd_total',
      'What finished model calls cost, where the price is known.',
      totals(counts, 'usd'),
    ),
    histogram(counts, 'run_time', 'run_duration_seconds', "From a run's start to its outcome.", [null]),
    histogram(counts, 'step_time', 'step_duration_seconds', 'How long steps took.', ['model', 'tool']),
  ];
}

function gauged({ overview, polls, sources }: Readings) {
  const { tasks, queue, spend, rate_limits, outages } = overview;
  const gauge = (name: string, help: string, values: number | Sample[]) =>
    metric('gauge', name, help, typeof values === 'number' ? [{ value: values }] : values);
  const by = (label: string, values: Record<string, number>) =>
    Object.entries(values).map(([name, value]) => ({ labels: { [label]: name }, value }));
  const limits = (figure: 'limit' | 'remaining') =>
    rate_limits.map((each) => ({ labels: { service: each.service, resource: each.resource }, value: each[figure] }));
  const bySource = (valueFor: (source: string) => number) =>
    sources.map((source) => ({ labels: { source }, value: valueFor(source) }));
  const isFailing = (source: string) => outages.some((outage) => outage.source === source);
  return [
    gauge('tasks', 'Tasks in each phase.', by('phase', tasks)),
    gauge(
      'queue_runs',
      'Runs that wait for a worker, or have one.',
      by('state', { waiting: queue.waiting, active: queue.active }),
    ),
    gauge('queue_limit', 'The most runs at once.', queue.limit),
    gauge('workers', 'Worker processes that are alive.', overview.workers.length),
    gauge('paused', '1 while all runs are paused.', Number(overview.paused)),
    gauge('day_spend_usd', "What counts against this UTC day's budget.", spend.days.at(-1)?.usd ?? 0),
    gauge('day_budget_usd', "A day's budget.", spend.day_limit_usd),
    gauge('rate_limit_remaining', "What is left of a service's allowance.", limits('remaining')),
    gauge('rate_limit_size', "A service's whole allowance.", limits('limit')),
    gauge(
      'poll_success_timestamp_seconds',
      'The last good poll, or 0.',
      bySource((source) => (polls[source] ?? 0) / 1000),
    ),
    gauge(
      'poll_failing',
      '1 while polls keep failing.',
      bySource((source) => Number(isFailing(source))),
    ),
    gauge(
      'workflow_errors',
      'Errors that keep the workflow file from being reloaded.',
      overview.workflow_errors.length,
    ),
  ];
}

/** Every figure is the store's, so any process gives the same ones, and a restart resets none. */
export async function prometheusText(readings: Readings): Promise<{ contentType: string; text: string }> {
  const { AggregatorRegistry } = await import('prom-client');
  // This is how prom-client takes figures that were counted elsewhere.
  const metrics = [...gauged(readings), ...counted(readings)].map((each) => ({ ...each, aggregator: 'first' }));
  const registry = AggregatorRegistry.aggregate([metrics]);
  return { contentType: registry.contentType, text: await registry.metrics() };
}
