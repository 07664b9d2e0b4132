import type { Overview } from '../../../api/contract.ts';
import { count } from '../lib/format.ts';
import { Icon } from '../ui/icon.tsx';
import { Meter } from '../ui/meter.tsx';
import { Ago } from '../ui/time.tsx';

export function Workers({ workers }: Pick<Overview, 'workers'>) {
  if (workers.length === 0) return <p class="none">None is running.</p>;
  return (
    <ul>
      {workers.map(({ id, host, pid, started_at, runs }) => (
        <li key={id} class="stack gauge">
          <p class="row">
            <Icon name="box" tone="good" />
            <strong class="clipped">{host}</strong>
            <span class="faint figure">pid {pid}</span>
            <span class="faint figure push">
              started <Ago time={started_at} />
            </span>
          </p>
          <p class="row wrap">
            {runs.length === 0 && <span class="badge">Idle</span>}
            {runs.map((run) => (
              <a key={run.id} class="badge" data-tone="accent" href={`/tasks/${run.identifier}/runs/${run.id}`}>
                {run.identifier}
              </a>
            ))}
          </p>
        </li>
      ))}
    </ul>
  );
}

export function RateLimits({ limits }: { limits: Overview['rate_limits'] }) {
  if (limits.length === 0) return <p class="none">No service has reported a limit.</p>;
  return (
    <ul>
      {limits.map(({ service, resource, limit, remaining, resets_at }) => {
        const untilReset = Date.parse(resets_at) - Date.now();
        return (
          <li key={`${service} ${resource}`} class="stack gauge">
            <p class="row">
              <strong class="clipped">{service}</strong>
              <span class="faint clipped">{resource}</span>
              <span class="figure push">{count(remaining)} left</span>
            </p>
            <Meter used={limit - remaining} limit={limit} />
            <p class="caption">
              Of {count(limit)}
              {untilReset > 0 && `, resets in ${Math.ceil(untilReset / 60_000)} min`}
            </p>
          </li>
        );
      })}
    </ul>
  );
}
