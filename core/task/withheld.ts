/** Keeps count of what the agent was not given, so that the card can say so. */

import { blocksOf } from '../text/markdown.ts';
import type { Task, Withheld } from './task.ts';

/** The count stops here, so that a flood of comments cannot swell the task. */
export const MOST_WITHHELD = 50;
const GIST_LENGTH = 500;
const MATCH_LENGTH = 30;

/** A quotation is made from the rendered comment, so only letters and digits can be relied on to survive. */
function gistOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

export function withheldOf(task: Task): Withheld {
  task.withheld ??= { comments: [] };
  return task.withheld;
}

export function withhold(task: Task, id: string, text: string): void {
  const gist = [...gistOf(text)].slice(0, GIST_LENGTH).join('');
  if (gist === '') return;
  const withheld = withheldOf(task);
  withheld.comments = [...withheld.comments.filter((each) => each.id !== id), { id, gist }].slice(-MOST_WITHHELD);
}

/**
 * Stops counting the comments that `text` quotes. The agent gets the quotation as a part of `text` and no more, so
 * nothing that the stranger adds or edits later comes in with it.
 */
export function admitQuoted({ withheld }: Task, text: string): void {
  if (!withheld?.comments.length) return;
  for (const block of blocksOf(text)) {
    const lines = block.type === 'blockquote' ? block.raw.split('\n').map(gistOf) : [];
    const start = lines.find(Boolean)?.slice(0, MATCH_LENGTH);
    const at = start === undefined ? -1 : withheld.comments.findIndex(({ gist }) => gist.includes(start));
    if (at >= 0) withheld.comments.splice(at, 1);
  }
}
