/** How phases, columns, priorities and checks look, in every view. */

import type { BoardColumn, TaskSummary } from '../../../api/contract.ts';
import { Icon, type IconName, type Tone } from '../ui/icon.tsx';

type Look = { name: IconName; tone: Tone };

const ROLES: Record<NonNullable<BoardColumn['role']>, Look> = {
  ready: { name: 'ready', tone: 'plain' },
  working: { name: 'working', tone: 'accent' },
  needs_input: { name: 'question', tone: 'warn' },
  review: { name: 'review', tone: 'good' },
  merging: { name: 'merge', tone: 'violet' },
  done: { name: 'done', tone: 'violet' },
  canceled: { name: 'canceled', tone: 'plain' },
};

const PHASES: Record<TaskSummary['phase'], Look & { label: string }> = {
  queued: { ...ROLES.ready, label: 'Queued' },
  running: { name: 'spinner', tone: 'accent', label: 'Running' },
  waiting: { ...ROLES.needs_input, label: 'Waiting' },
  review: { ...ROLES.review, label: 'In review' },
  merging: { ...ROLES.merging, label: 'Merging' },
  stopped: { name: 'paused', tone: 'plain', label: 'Stopped' },
  done: { ...ROLES.done, label: 'Done' },
  canceled: { ...ROLES.canceled, label: 'Canceled' },
};

const VERIFICATIONS = {
  passed: { icon: 'check', tone: 'good', text: 'Checks passed' },
  failed: { icon: 'close', tone: 'bad', text: 'Checks failed' },
  not_run: { icon: 'alert', tone: 'warn', text: 'Not verified' },
} as const;

const IS_TROUBLE = /_failed$|_stalled$|_rejected$|_error$|^(bad_settings|outage|merge_blocked|records_lost)$/;

export const PRIORITIES = ['No priority', 'Urgent', 'High', 'Medium', 'Low'];

export function lookOf({ phase, reason_code }: TaskSummary): Look & { label: string } {
  if (reason_code === 'paused') return { name: 'paused', tone: 'warn', label: 'Paused' };
  return IS_TROUBLE.test(reason_code) ? { ...PHASES[phase], name: 'alert', tone: 'bad' } : PHASES[phase];
}

export function ColumnIcon({ role }: Pick<BoardColumn, 'role'>) {
  return role ? <Icon {...ROLES[role]} /> : <Icon name="backlog" tone="plain" />;
}

export function PhaseBadge({ task }: { task: TaskSummary }) {
  const { name, tone, label } = lookOf(task);
  return (
    <span class="badge" data-tone={tone}>
      <Icon name={name} />
      {label}
    </span>
  );
}

export function VerificationBadge({ verification }: { verification: keyof typeof VERIFICATIONS }) {
  const { icon, tone, text } = VERIFICATIONS[verification];
  return (
    <span class="badge" data-tone={tone}>
      <Icon name={icon} />
      {text}
    </span>
  );
}

export function PriorityIcon({ priority }: { priority: number }) {
  const label = `${PRIORITIES[priority]} priority`;
  if (priority === 1) return <Icon name="urgent" tone="bad" label={label} />;
  return <Icon name={priority === 2 ? 'high' : priority === 3 ? 'medium' : 'low'} tone="plain" label={label} />;
}

export function Labels({ labels }: { labels: readonly string[] }) {
  return labels.map((label) => (
    <span key={label} class="badge">
      <span class="clipped">{label}</span>
    </span>
  ));
}
