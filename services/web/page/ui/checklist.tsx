import type { TaskView } from '../../../api/contract.ts';
import { inWords } from '../lib/format.ts';
import { Icon } from './icon.tsx';

const LOOKS = {
  pending: { name: 'ready', tone: 'plain' },
  in_progress: { name: 'working', tone: 'accent' },
  done: { name: 'done', tone: 'good' },
} as const;

export function Checklist({ steps }: { steps: TaskView['plan'] }) {
  return (
    <ol class="stack">
      {steps.map(({ text, status }) => (
        <li key={text} class={status === 'done' ? 'item faint' : 'item'}>
          <Icon {...LOOKS[status]} label={inWords(status)} />
          {text}
        </li>
      ))}
    </ol>
  );
}
