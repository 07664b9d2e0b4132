import { paragraphs } from '../../core/text/markdown.ts';
import type { TaskView } from '../../services/insight/schemas/task.ts';
import { printable } from '../../support/terminal.ts';
import { indented, styled } from './style.ts';

/** What the task waits for a person to read, in full. */
function printRequest({ question, approval, failure }: TaskView): void {
  const requests =
    approval &&
    paragraphs(approval.requests.map(({ action, subject }) => `${action} ${subject}`).join('\n'), approval.diff);
  const text =
    question ?? approval?.plan ?? requests ?? [failure?.output?.trimEnd(), failure?.fix].filter(Boolean).join('\n\n');
  if (text) console.log(`\n${indented(printable(text))}\n`);
}

export function printStanding(task: TaskView): void {
  console.log(`\n${styled('bold', `${task.identifier} ${task.phase}.`)} ${printable(task.reason)}`);
  printRequest(task);
}
