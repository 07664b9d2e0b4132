import './overview.css';
import type { ComponentChildren } from 'preact';
import type { Overview } from '../../../api/contract.ts';
import { useResource } from '../data/resource.ts';
import { setTitle } from '../lib/address.ts';
import { compact, count, dollars } from '../lib/format.ts';
import { Pending } from '../shell/pending.tsx';
import { Ago } from '../ui/time.tsx';
import { Alerts } from './alerts.tsx';
import { RateLimits, Workers } from './capacity.tsx';
import { SpendChart } from './spend-chart.tsx';
import { TaskList } from './task-list.tsx';

export function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Figures({ overview: { needs_person, queue, tasks, spend } }: { overview: Overview }) {
  const { usd = 0, tokens = 0 } = spend.days.at(-1) ?? {};
  const figures = {
    'Need a person': [count(needs_person.length)],
    Running: [count(queue.active), `of ${count(queue.limit)} slots`],
    Queued: [count(tasks.queued)],
    'Spent today':
      usd === 0 && tokens > 0
        ? [compact(tokens), `of ${compact(spend.day_limit_tokens)} tokens`]
        : [dollars(usd), `of ${dollars(spend.day_limit_usd)}`],
  };
  return (
    <dl class="figures panel">
      {Object.entries(figures).map(([name, [value, limit]]) => (
        <div key={name}>
          <dt class="caption">{name}</dt>
          <dd class="figure">
            <strong>{value}</strong> <span class="faint">{limit}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function OverviewPage() {
  const { data: overview, failure } = useResource<Overview>('/overview');
  setTitle('Overview');
  if (!overview) return <Pending failure={failure} />;
  return (
    <>
      <div class="bar">
        <h1>Overview</h1>
        {overview.polled_at && (
          <span class="faint push">
            Board read <Ago time={overview.polled_at} />
          </span>
        )}
      </div>
      <div class="overview stack">
        <Alerts overview={overview} />
        <Figures overview={overview} />
        <div class="overview-columns">
          <div class="stack">
            <Panel title="Needs a person">
              <TaskList tasks={overview.needs_person} ifNone="Nothing is waiting for you." />
            </Panel>
            <Panel title="Running">
              <TaskList tasks={overview.running} ifNone="No agent is at work." />
            </Panel>
          </div>
          <div class="stack">
            <Panel title="Spend per day">
              <SpendChart days={overview.spend.days} />
              {overview.queue.active > 0 && <p class="chart-note">Calls in flight count at their greatest cost.</p>}
            </Panel>
            <Panel title="Workers">
              <Workers workers={overview.workers} />
            </Panel>
            <Panel title="Rate limits">
              <RateLimits limits={overview.rate_limits} />
            </Panel>
          </div>
        </div>
      </div>
    </>
  );
}
