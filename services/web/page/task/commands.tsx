import type { TaskSummary, TaskView } from '../../../api/contract.ts';
import { command, useAttempt } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { toast } from '../ui/toasts.tsx';

type Name = TaskView['commands'][number];

const BUTTONS = {
  approve: { text: 'Approve', icon: 'check', done: 'Approved' },
  deny: { text: 'Deny', icon: 'close', done: 'Denied' },
  retry: { text: 'Retry', icon: 'retry', done: 'Retrying' },
  stop: { text: 'Stop', icon: 'stop', done: 'Stopping' },
} as const;

/** The command that is always at hand. Those for a waiting task are shown with what it waits for. */
export function usualCommand({ phase }: TaskSummary): Name | null {
  if (phase === 'stopped') return 'retry';
  return phase === 'queued' || phase === 'running' ? 'stop' : null;
}

interface Props {
  identifier: string;
  name: Name;
  /** The id of the plan or the requests that are shown beside it. */
  approval?: string;
  kind?: 'primary' | 'quiet';
  /** Only its icon is shown. */
  isCompact?: boolean;
}

export function CommandButton({ identifier, name, approval, kind, isCompact }: Props) {
  const { isBusy, attempt } = useAttempt();
  const { text, icon, done } = BUTTONS[name];
  const send = () =>
    command(identifier, { command: name, approval }).then(
      () => toast(`${done} ${identifier}.`),
      (error: Error) => toast(error.message, 'bad'),
    );
  const compactProps = isCompact && { class: 'square', title: text, 'aria-label': `${text} ${identifier}` };
  return (
    <Button kind={kind} icon={icon} aria-disabled={isBusy} onClick={() => attempt(send)} {...compactProps}>
      {!isCompact && text}
    </Button>
  );
}
