import type { ComponentChildren } from 'preact';
import type { BoardColumn, IssueView, TaskView } from '../../../api/contract.ts';
import { compact, dollars, plural, spent } from '../lib/format.ts';
import { standingOf } from '../run/run-picker.tsx';
import { Sentence } from '../text/markdown.tsx';
import { Checklist } from '../ui/checklist.tsx';
import { Icon } from '../ui/icon.tsx';
import { Meter } from '../ui/meter.tsx';
import { ColumnIcon, Labels, PRIORITIES, PriorityIcon, VerificationBadge } from './looks.tsx';

export function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={title}>
      <h2 class="caption">{title}</h2>
      {children}
    </section>
  );
}

function Work({ task }: { task: TaskView }) {
  const { identifier, plan, pull_request: pull, usage, runs } = task;
  return (
    <>
      {plan.length > 0 && (
        <Group title="Plan">
          <Checklist steps={plan} />
        </Group>
      )}
      {pull && (
        <Group title="Pull request">
          <a class="side-link row" href={`/tasks/${identifier}/changes`}>
            <Icon name={pull.state === 'merged' ? 'merge' : 'branch'} tone="plain" />#{pull.number} {pull.state}
            <span class="push" />
            {task.verification && <VerificationBadge verification={task.verification} />}
          </a>
        </Group>
      )}
      <Group title="Cost">
        <p class="row figure">
          {usage.usd === null ? 'Price not known' : `${dollars(usage.usd)} of ${dollars(task.budget_usd)}`}
          <span class="faint push">{compact(usage.input_tokens + usage.output_tokens)} tokens</span>
        </p>
        {usage.usd !== null && <Meter used={usage.usd} limit={task.budget_usd} />}
      </Group>
      {runs.length > 0 && (
        <Group title="Runs">
          {runs.map((run, index) => {
            const { icon, tone, label } = standingOf(run);
            return (
              <a key={run.id} class="side-link row" href={`/tasks/${identifier}/runs/${run.id}`}>
                <Icon name={icon} tone={tone} />
                <span class="clipped">
                  {index + 1}. {label}
                </span>
                <span class="faint figure push">
                  {plural(run.steps, 'step')} · {spent(run.usage)}
                </span>
              </a>
            );
          })}
        </Group>
      )}
    </>
  );
}

interface Props {
  card: TaskView | IssueView;
  task: TaskView | undefined;
  columns: readonly BoardColumn[];
}

export function Sidebar({ card, task, columns }: Props) {
  const blockers = 'blocked_by' in card ? card.blocked_by : [];
  const ready = columns.find(({ role }) => role === 'ready')?.name;
  return (
    <aside class="side stack">
      <Group title="Status">
        <p class="row">
          <ColumnIcon role={columns.find(({ name }) => name === card.column)?.role ?? null} />
          {card.column}
        </p>
        <p class="faint">
          <Sentence text={task?.reason ?? `Move the card to ${ready}, and an agent starts on it.`} />
        </p>
        {task?.phase === 'running' && task.latest_action && (
          <a class="latest mono clipped" href={`/tasks/${task.identifier}/runs`}>
            {task.latest_action.text}
          </a>
        )}
      </Group>
      {card.priority !== null && (
        <Group title="Priority">
          <p class="row">
            <PriorityIcon priority={card.priority} />
            {PRIORITIES[card.priority]}
          </p>
        </Group>
      )}
      {card.labels.length > 0 && (
        <Group title="Labels">
          <p class="row wrap">
            <Labels labels={card.labels} />
          </p>
        </Group>
      )}
      {blockers.length > 0 && (
        <Group title="Blocked by">
          <p class="row wrap">
            {blockers.map((blocker) => (
              <a key={blocker} class="link" href={`/tasks/${blocker}`}>
                {blocker}
              </a>
            ))}
          </p>
        </Group>
      )}
      {task && <Work task={task} />}
    </aside>
  );
}
