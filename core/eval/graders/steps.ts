/** The level of a step: calls that were refused, or that could not be understood. */

import { parseJson } from '../../json.ts';
import type { ToolCall } from '../../ports/model.ts';
import { type EntryOf, entriesOf, type JournalEntry } from '../../run/journal.ts';
import { shortLine } from '../../text/table.ts';
import type { Observation } from './finding.ts';

const QUOTED_LENGTH = 120;

/** Other agents check the calls of their own tools. These are Claude Code's and OpenCode's words for a bad one. */
const OTHERS_COMPLAINTS = [
  /^<tool_use_error>(InputValidationError|Error: No such tool)/,
  /^The (arguments provided to the tool are invalid|\S+ tool was called with invalid arguments)/,
];

const quoted = (text: string) => shortLine(text, QUOTED_LENGTH);

export function refusedCalls(entries: readonly JournalEntry[]): Observation[] {
  return entries.flatMap((entry, index): Observation | [] => {
    // One call may break several rules, whose rulings then stand together.
    const message = isDenial(entry) && isDenial(entries[index - 1]) ? null : refusalIn(entry);
    return message ? { kind: 'refused_call', message, entries: [entry] } : [];
  });
}

export function isDenial(entry: JournalEntry | undefined): boolean {
  return entry?.type === 'ruling' && entry.data.result === 'denied';
}

function refusalIn({ type, data }: JournalEntry): string | null {
  if (type === 'ruling' && data.result === 'denied') {
    const rule = data.key === 'delivery' ? "Drover's own rule" : `permissions.${data.key}`;
    return `${rule} "${data.pattern}" refused: ${quoted(data.subject)}`;
  }
  const isRefused = type === 'network' && data.by === 'agent' && data.refused.length > 0;
  return isRefused ? `permissions.network refused: ${quoted(data.refused.join(', '))}` : null;
}

export function malformedCalls(entries: readonly JournalEntry[]): Observation[] {
  const answered = new Set(entriesOf(entries, 'tool_call').map(({ data }) => data.callId));
  return entries.flatMap((entry) => {
    const messages = entry.type === 'model_call' ? unusableIn(entry, answered) : complaintIn(entry);
    return messages.map((message): Observation => ({ kind: 'malformed_call', message, entries: [entry] }));
  });
}

function complaintIn({ type, data }: JournalEntry): string[] {
  const isMalformed =
    type === 'tool_call' && (data.isMalformed || OTHERS_COMPLAINTS.some((words) => words.test(data.output)));
  return isMalformed ? [`A call of ${quoted(data.name)} was not understood: ${quoted(data.output)}`] : [];
}

/** These never became a step: Drover runs no call of a reply that was cut off, and Codex reports none that it cannot read. */
function unusableIn({ data }: EntryOf<'model_call'>, answered: ReadonlySet<string>): string[] {
  const unanswered = data.message.toolCalls.filter(({ id }) => !answered.has(id));
  if (data.truncated) return unanswered.length > 0 ? ['A reply was cut off at the output limit, in a call.'] : [];
  return unanswered.filter(hasBrokenJson).map(({ name }) => `The arguments of ${quoted(name)} were not valid JSON.`);
}

/** Some tools take free text, such as a patch. */
function hasBrokenJson(call: ToolCall): boolean {
  return call.arguments.trimStart().startsWith('{') && parseJson(call.arguments) === undefined;
}
