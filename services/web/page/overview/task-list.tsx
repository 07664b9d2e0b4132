import { useState } from 'preact/hooks';
import type { TaskSummary } from '../../../api/contract.ts';
import { spent } from '../lib/format.ts';
import { AttentionTo } from '../task/attention.tsx';
import { lookOf } from '../task/looks.tsx';
import { Sentence } from '../text/markdown.tsx';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';

function Entry({ task }: { task: TaskSummary }) {
  const [isOpen, setOpen] = useState(false);
  const { identifier, phase, latest_action } = task;
  const { name, tone, label } = lookOf(task);
  const isRunning = phase === 'running';
  return (
    <li class="entry">
      <Icon name={name} tone={tone} label={label} />
      <a href={`/tasks/${identifier}`}>
        <span class="row">
          <span class="faint figure">{identifier}</span>
          <strong class="clipped">{task.title}</strong>
        </span>
        <p class="faint clipped">
          {task.reason_code === 'working' && latest_action ? (
            <code>{latest_action.text}</code>
          ) : (
            <Sentence text={task.reason} />
          )}
        </p>
      </a>
      <span class="faint figure for-wide">{spent(task.usage)}</span>
      {phase === 'waiting' ? (
        <Button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Close' : 'Respond'}
        </Button>
      ) : (
        <a class="button" href={`/tasks/${identifier}/${isRunning ? 'runs' : 'changes'}`}>
          {isRunning ? 'Watch' : 'Review'}
        </a>
      )}
      {isOpen && phase === 'waiting' && <AttentionTo identifier={identifier} />}
    </li>
  );
}

export function TaskList({ tasks, ifNone }: { tasks: readonly TaskSummary[]; ifNone: string }) {
  if (tasks.length === 0) return <p class="none">{ifNone}</p>;
  return (
    <ul>
      {tasks.map((task) => (
        <Entry key={task.identifier} task={task} />
      ))}
    </ul>
  );
}
