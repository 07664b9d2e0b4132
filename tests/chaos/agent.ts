import { EventEmitter } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { ask, bash, finish } from '../e2e/support/model.ts';
import { diceFor } from './dice.ts';

/** What every issue's file begins with. */
export const OWN_LINES = ['first', 'second'];

export const fileOf = (name) => `${name}.txt`;

/** People's comments each hold one wish: a line for the file. */
export const wishesIn = (texts) => texts.join('\n').match(/wish-[a-z]+/g) ?? [];

function nextStep({ name, asks }, messages, calls) {
  // Appending shows in the tree if it is done twice, or not at all.
  const append = (line) => bash(`echo ${line} >> ${fileOf(name)}`);
  const wishes = wishesIn(messages.filter(({ role }) => role === 'user').map(({ text }) => text));
  const steps = [...OWN_LINES, ...wishes].map(append);
  if (asks) steps.splice(1, 0, ask('Shall I go on?'));
  const taken = calls.filter((call) => call.name !== 'finish').length;
  return steps[taken] ?? finish(`Finished at step ${calls.length}.`);
}

/**
 * The model's script, whose reply depends only on the conversation. It adds to each story's `histories` the ids of the
 * tool calls that a request's history held, and `calling` emits the caller's key while a call is in flight.
 */
export function createAgent(seed, stories) {
  const dice = diceFor(seed, 'model');
  const calling = new EventEmitter();
  async function script({ messages, apiKey }) {
    const name = /chore-\d+/.exec(messages[0].text)[0];
    const story = stories.find((each) => each.name === name);
    const calls = messages.flatMap((message) => message.toolCalls ?? []);
    story.histories.push(calls.map(({ id }) => id));
    calling.emit(apiKey);
    await setTimeout(dice.between(20, 300));
    return nextStep(story, messages, calls);
  }
  return { script, calling };
}
