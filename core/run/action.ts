import { parseJsonObject } from '../json.ts';
import type { JournalEvent } from './journal.ts';

const LENGTH = 160;

/** The arguments that say most about a tool call, best first. */
const TELLING = ['command', 'cmd', 'pattern', 'path', 'file_path', 'url', 'query', 'question', 'title', 'summary'];

function subjectOf(json: string): string | undefined {
  const values = parseJsonObject(json) ?? {};
  return TELLING.map((name) => values[name]).find((value) => typeof value === 'string');
}

export function callText(call: { name: string; arguments: string }): string {
  const subject = subjectOf(call.arguments);
  return subject ? `${call.name}: ${subject}` : call.name;
}

function textOf({ type, data }: JournalEvent): string {
  // A call is named when the model asks for it, so that a slow one shows while it runs.
  if (type === 'model_call') return data.message.toolCalls.map(callText).join(', ') || data.message.text;
  if (type === 'tool_call' && data.arguments !== undefined) return callText({ ...data, arguments: data.arguments });
  return type === 'check' ? `check ${data.result}: ${data.command}` : '';
}

/** What an event shows the run to be doing, in one short line. Null for one that adds nothing to those before it. */
export function actionOf(event: JournalEvent, redact = (text: string) => text): string | null {
  // Redacted before it is cut short, since part of a secret would not be recognised.
  const line = redact(textOf(event))
    .replace(/[\s\p{C}]+/gu, ' ')
    .trim();
  return line.length > LENGTH ? `${line.slice(0, LENGTH - 1).replace(/[\ud800-\udbff]$/, '')}…` : line || null;
}
