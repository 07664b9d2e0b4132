/** What a task came to be: its issue, and all that people told the agent on the way. */

import type { Issue } from '../../../core/issue.ts';
import type { JournalEntry } from '../../../core/run/journal.ts';
import { readComment } from '../../../core/text/commands.ts';
import { paragraphs } from '../../../core/text/markdown.ts';

/** These undo `commentNote` and `feedbackNote`. Edits are in the issue already, and an approval asks for nothing. */
const REMARK =
  /^.* (?:commented on|edited their comment on|requested changes to|reviewed) the (?:issue|pull request)\b.*\n+/;
const INLINE_COMMENT = /^## (.+?)(?::\d+)? \(thread \S+\)\n\n(?:(`{3,})diff\n[\s\S]*?\n\2\n\n)?/gm;
const HOW_TO_REPLY = /\n\nWhen you call `finish`, .*$/;

const LATER =
  'People added the following while an earlier attempt was made. You do not have that attempt, so take from it what the result must do.';

/** A review's quotations of the work are left out, since they are part of the solution, and so are people's names. */
export function instructionFromTask({ title, description, isDirect }: Issue, entries: readonly JournalEntry[]): string {
  const said: string[] = [];
  let question = '';
  for (const entry of entries) {
    if (entry.type === 'ended' && entry.data.kind === 'asked') question = entry.data.question;
    const words = entry.type === 'note' && entry.data.from === 'person' ? wordsIn(entry.data.text) : '';
    if (words === '') continue;
    said.push(paragraphs(question && `Question: ${question}`, question ? `Answer: ${words}` : words));
    question = '';
  }
  return paragraphs(!isDirect && title, description.trim(), said.length > 0 && `## Since then\n\n${LATER}`, ...said);
}

function wordsIn(note: string): string {
  if (!REMARK.test(note)) return '';
  const body = note.replace(REMARK, '').replace(HOW_TO_REPLY, '').replace(INLINE_COMMENT, 'About $1: ');
  const lines = body.split('\n').filter((line) => readComment(line).commands.length === 0);
  return lines.join('\n').trim();
}
