/** The journal, told to an agent that does not remember it. */

import { entriesOf, type ImageRef, type JournalEntry, threadOf } from '../../../core/run/journal.ts';
import { plural } from '../../../core/text/format.ts';
import { clip, paragraphs } from '../../../core/text/markdown.ts';

/** The step that closes every turn. It saves the files as the program left them, and carries its conclusion. */
export const END_OF_TURN = 'end_turn';

const STEPS_SHOWN = 60;
const ARGUMENTS_LENGTH = 300;
const WORDS_LENGTH = 400;
const CONCLUSION_LENGTH = 20_000;

const HISTORY =
  'What follows is from the record of this task, oldest first. You may remember some of it. The steps in it are done, and what they changed is in the files, so do not repeat them.';
const GO_ON = 'Go on from here.';

/** All that is said to the agent, as opposed to what it did. */
export function messageIn(entry: JournalEntry): { text: string; images?: ImageRef[] } | null {
  const { type, data } = entry;
  if (threadOf(entry) !== undefined) return null;
  return type === 'instruction' || type === 'note' || type === 'aside' || type === 'rejected' ? data : null;
}

function stepIn({ type, data }: JournalEntry, calls: ReadonlyMap<string, string>): string | null {
  if (type === 'model_call' && data.message.text && data.message.toolCalls.length > 0) {
    return `[You said] ${clip(data.message.text, WORDS_LENGTH)}`;
  }
  if (type !== 'tool_call' || data.name === END_OF_TURN) return null;
  const input = clip(data.arguments ?? calls.get(data.callId) ?? '', ARGUMENTS_LENGTH);
  return `[You called ${data.name}${data.isError ? ', which failed' : ''}] ${input}\n${clip(data.output, WORDS_LENGTH)}`;
}

function conclusionIn({ type, data }: JournalEntry): string | null {
  if (type !== 'tool_call' || !data.conclusion) return null;
  const { conclusion } = data;
  const text = conclusion.kind === 'asked' ? conclusion.question : conclusion.report.summary;
  return `[You ${conclusion.kind === 'asked' ? 'asked' : 'handed in'}] ${clip(text, CONCLUSION_LENGTH)}`;
}

function cutShort(entries: readonly JournalEntry[]): string | null {
  const last = entries.findLast(({ type }) => type === 'tool_call' || type === 'reached_out');
  if (last?.type !== 'reached_out') return null;
  return `Your last call was cut short after it had connected to ${last.data.host}. What it did there is unknown, and its changes to files are undone. Find out before you repeat it.`;
}

/** Messages are passed on word for word. Only the latest steps are told, and those in short. */
export function recapOf(entries: readonly JournalEntry[], from: number): string {
  const calls = entriesOf(entries, 'model_call').flatMap(({ data }) => data.message.toolCalls);
  const inputs = new Map(calls.map((call) => [call.id, call.arguments]));
  const news = entries.slice(from);
  const steps = news.filter((entry) => stepIn(entry, inputs));
  const leftOut = new Set(steps.slice(0, -STEPS_SHOWN));
  const parts = news.map((entry) => {
    if (!leftOut.has(entry)) return messageIn(entry)?.text ?? conclusionIn(entry) ?? stepIn(entry, inputs);
    return entry === steps[0]
      ? `[${plural(leftOut.size, 'earlier step')} left out. \`git status\` shows the work.]`
      : null;
  });
  const hasHistory = steps.length > 0 || news.some(conclusionIn);
  return paragraphs(hasHistory && HISTORY, ...parts, cutShort(news), (hasHistory || !parts.some(Boolean)) && GO_ON);
}
