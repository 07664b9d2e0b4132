import * as clack from '@clack/prompts';
import type { Dialogue } from '../../services/onboarding/init/dialogue.ts';
import { printable } from '../../support/terminal.ts';
import { styled } from './style.ts';

const MOST_CHOICES_SHOWN = 12;

/** The person pressed Ctrl-C or Escape at a question. */
export class Canceled extends Error {}

export const unattended: Dialogue = {
  isAttended: false,
  choose: async (_question, _choices, initial) => initial,
  confirm: async (_question, initial) => initial,
  ask: async (_question, initial) => initial,
  askSecret: async () => '',
  show: (title, text) => console.log(`${styled('bold', title)}\n${printable(text)}\n`),
  tell: (text) => console.log(printable(text)),
  warn: (text) => console.error(`warning: ${printable(text)}`),
};

export const attended: Dialogue = {
  isAttended: true,
  async choose(question, choices, initial) {
    const index = await answer(
      clack.select({
        message: printable(question),
        options: choices.map(({ label, hint }, value) => ({ value, label: printable(label), hint })),
        initialValue: choices.findIndex(({ value }) => value === initial),
        maxItems: MOST_CHOICES_SHOWN,
      }),
    );
    const chosen = choices[index];
    return chosen ? chosen.value : initial;
  },
  confirm: (question, initialValue) => answer(clack.confirm({ message: printable(question), initialValue })),
  ask: async (message, initialValue) => (await answer(clack.text({ message, initialValue }))).trim(),
  async askSecret(question) {
    // Unlike the other prompts, this one draws no margin beside a second line.
    const message = question.replaceAll('\n', `\n${styled('gray', clack.S_BAR)}  `);
    return ((await answer(clack.password({ message }))) ?? '').trim();
  },
  show: (title, text) => clack.log.step(`${styled('bold', title)}\n${printable(text).replace(/^ {2}/gm, '')}`),
  tell: (text) => clack.log.info(printable(text)),
  warn: (text) => clack.log.warn(printable(text)),
};

async function answer<Value>(prompt: Promise<Value | typeof clack.CANCEL_SYMBOL>): Promise<Value> {
  const value = await prompt;
  if (clack.isCancel(value)) throw new Canceled();
  return value;
}
