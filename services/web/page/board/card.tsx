import type { BoardCard, TaskSummary } from '../../../api/contract.ts';
import { spent } from '../lib/format.ts';
import { CommandButton, usualCommand } from '../task/commands.tsx';
import { Labels, lookOf, PriorityIcon, VerificationBadge } from '../task/looks.tsx';
import { OutsideLink } from '../text/link.tsx';
import { Sentence } from '../text/markdown.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';

export const DRAGGED_CARD = 'application/x-drover-card';

const RESPONSES: Record<string, string> = { question: 'Answer', approval: 'Decide', plan_approval: 'Read the plan' };

interface Props {
  card: BoardCard;
  isMovable: boolean;
  onOpen(dialog: 'move' | 'respond', identifier: string): void;
}

function Standing({ task }: { task: TaskSummary }) {
  const { name, tone, label } = lookOf(task);
  const isOver = task.phase === 'done' || task.phase === 'canceled';
  return (
    <>
      <p class="item card-reason" title={task.reason}>
        <Icon name={name} tone={tone} label={label} />
        <Sentence text={task.reason} />
      </p>
      {task.latest_action && !isOver && task.phase !== 'review' && (
        <p class="latest mono clipped">{task.latest_action.text}</p>
      )}
    </>
  );
}

export function Card({ card, isMovable, onOpen }: Props) {
  const { identifier, title, url, labels, priority, task } = card;
  const command = task && usualCommand(task);
  const hasSpent = task && task.usage.input_tokens > 0;
  return (
    <li
      class="card panel stack"
      data-card={identifier}
      draggable={isMovable}
      onDragStart={(event) => event.dataTransfer?.setData(DRAGGED_CARD, identifier)}
    >
      <a class="card-title" href={`/tasks/${identifier}`} draggable={false}>
        {title}
      </a>
      <div class="row card-top">
        <span class="faint figure">{identifier}</span>
        {priority !== null && <PriorityIcon priority={priority} />}
        <span class="row push card-actions">
          {command && <CommandButton identifier={identifier} name={command} kind="quiet" isCompact />}
          {isMovable && (
            <IconButton icon="move" label={`Move ${identifier}`} onClick={() => onOpen('move', identifier)} />
          )}
          {url && (
            <OutsideLink class="button quiet square" href={url} label={`Open ${identifier} on its board`}>
              <Icon name="external" />
            </OutsideLink>
          )}
        </span>
        {hasSpent && <span class="faint figure">{spent(task.usage)}</span>}
      </div>
      {task && <Standing task={task} />}
      <div class="row wrap card-foot">
        {task?.phase === 'waiting' && (
          <Button onClick={() => onOpen('respond', identifier)}>{RESPONSES[task.reason_code] ?? 'Resolve'}</Button>
        )}
        {task?.verification && task.pull_request?.state === 'open' && (
          <VerificationBadge verification={task.verification} />
        )}
        <Labels labels={labels} />
      </div>
    </li>
  );
}
