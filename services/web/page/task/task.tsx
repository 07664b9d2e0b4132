import './task.css';
import { useState } from 'preact/hooks';
import { IssueDialog } from '../board/issue-dialog.tsx';
import { MoveDialog } from '../board/move-dialog.tsx';
import { go, setTitle } from '../lib/address.ts';
import { useKeys } from '../lib/keys.ts';
import { Pending } from '../shell/pending.tsx';
import { OutsideLink } from '../text/link.tsx';
import { Markdown } from '../text/markdown.tsx';
import { IconButton } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Attention } from './attention.tsx';
import { Changes } from './changes/changes.tsx';
import { CommandButton, usualCommand } from './commands.tsx';
import { Conversation } from './conversation.tsx';
import { PhaseBadge } from './looks.tsx';
import { Runs } from './runs.tsx';
import { Sidebar } from './sidebar.tsx';
import { useTask } from './use-task.ts';

export const TASK_KEYS = { 'Issue, changes and runs': '1 2 3', Reply: 'R', 'Edit the card': 'E', 'Move the card': 'M' };

const TABS = { Issue: '', Changes: 'changes', Runs: 'runs' };

export function TaskPage({ identifier, tab = '', run }: { identifier: string; tab?: string; run?: string }) {
  const { card, issue, task, columns, isTaskComing, failure } = useTask(identifier);
  const [dialog, setDialog] = useState<'edit' | 'move' | null>(null);
  const addressOf = (name: string) => ['/tasks', identifier, name].filter(Boolean).join('/');
  const close = () => setDialog(null);
  useKeys({
    ...Object.fromEntries(Object.values(TABS).map((name, index) => [index + 1, () => go(addressOf(name))])),
    e: issue && (() => setDialog('edit')),
    m: issue && (() => setDialog('move')),
    r: () => document.querySelector('textarea')?.focus(),
  });
  setTitle(`${identifier} ${card?.title ?? ''}`);
  if (!card || (isTaskComing && tab !== '')) return <Pending failure={failure} />;

  const offered = task && usualCommand(task);
  return (
    <>
      <header class="bar task-bar">
        <div class="row task-name">
          <span class="faint figure">{card.identifier}</span>
          <h1 class="clipped">{card.title}</h1>
          {task && <PhaseBadge task={task} />}
        </div>
        <nav class="row" aria-label="Parts of the task">
          {Object.entries(TABS).map(([text, name]) => (
            <a key={name} class="button quiet" href={addressOf(name)} aria-current={name === tab ? 'page' : undefined}>
              {text}
            </a>
          ))}
        </nav>
        <div class="row task-actions">
          {issue && <IconButton icon="edit" label="Edit the card" onClick={() => setDialog('edit')} />}
          {issue && <IconButton icon="move" label="Move the card" onClick={() => setDialog('move')} />}
          {task?.url && (
            <OutsideLink class="button quiet square" href={task.url} label="Open the issue">
              <Icon name="external" />
            </OutsideLink>
          )}
          {offered && <CommandButton identifier={identifier} name={offered} />}
        </div>
      </header>
      {tab === 'changes' ? (
        <Changes task={task} />
      ) : tab === 'runs' ? (
        <Runs task={task} id={run} />
      ) : (
        <div class="split">
          <div class="issue stack">
            <h2 class="title">{card.title}</h2>
            {task && <Attention task={task} />}
            {card.description.trim() ? <Markdown text={card.description} /> : <p class="faint">No description.</p>}
            <Conversation task={task} issue={issue} />
          </div>
          <Sidebar card={card} task={task} columns={columns} />
        </div>
      )}
      {dialog === 'edit' && issue && <IssueDialog issue={issue} columns={columns} onClose={close} />}
      {dialog === 'move' && <MoveDialog identifier={identifier} from={card.column} columns={columns} onClose={close} />}
    </>
  );
}
