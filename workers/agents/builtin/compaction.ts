/** Decides when a thread is compacted, and what is kept of it. */

import { type Compaction, entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import { BYTES_PER_TOKEN, estimateTokens } from '../../../core/run/tokens.ts';
import { compacted, contextOf, pinnedIn } from './context.ts';
import { messagesOf, sinceLatestReply } from './conversation.ts';

const MOST_KEPT_TOKENS = 20_000;
const MOST_SUMMARY_TOKENS = 4_000;
const SHORTEST_OUTPUT = 200;

export interface Plan extends Pick<Compaction, 'keptReplies' | 'longestOutput'> {
  summaryTokens: number;
}

/** Leaves out what is pinned, which has its own room. */
function tokensIn(entries: readonly JournalEntry[]): number {
  const pinned = new Set(pinnedIn(entries));
  return estimateTokens(messagesOf(entries.filter((entry) => !pinned.has(entry))));
}

/**
 * Null if the thread can be sent as it is, or if nothing would be gained. `room` is what the window has beside the
 * fixed part, and `used` how much of that is taken. A quarter of it goes to the summary and a quarter to the latest
 * replies, or half if there is room for only one.
 */
export function planCompaction(entries: readonly JournalEntry[], used: number, room: number): Plan | null {
  const justDone = entriesOf(sinceLatestReply(entries), 'compacted').at(-1)?.data;
  if (used <= room && !justDone?.isPartial) return null;

  const { recent, summary } = contextOf(entries);
  const keptTokens = Math.min(MOST_KEPT_TOKENS, room / 4);
  const summaryTokens = Math.floor(Math.min(MOST_SUMMARY_TOKENS, room / 4));
  const before = tokensIn(recent);
  // Then the provider has counted far more than is there to remove.
  if (before + estimateTokens(summary) <= 2 * keptTokens && !justDone?.isPartial) return null;

  const starts = recent.flatMap(({ type }, index) => (type === 'model_call' ? index : []));
  let keptReplies = 1;
  while (keptReplies < starts.length && tokensIn(recent.slice(starts.at(-keptReplies - 1))) <= keptTokens)
    keptReplies++;
  const sizeOf = (kept: Omit<Plan, 'summaryTokens'>) => tokensIn(compacted(entries, { ...kept, summary: '' }).recent);
  const kept = starts.length > 0 ? cutToFit(keptReplies, room / 2, sizeOf) : null;
  const plan = kept ?? cutToFit(0, room / 2, sizeOf) ?? { keptReplies: 0, longestOutput: SHORTEST_OUTPUT };
  const isGain = plan.keptReplies < starts.length || sizeOf(plan) < before || estimateTokens(summary) > summaryTokens;
  return isGain ? { ...plan, summaryTokens } : null;
}

/** Null if the replies are too long even with the least of their results. */
function cutToFit(keptReplies: number, tokens: number, sizeOf: (kept: Omit<Plan, 'summaryTokens'>) => number) {
  if (sizeOf({ keptReplies }) <= tokens) return { keptReplies };
  for (let length = tokens * BYTES_PER_TOKEN; length >= SHORTEST_OUTPUT; length *= 0.75) {
    const kept = { keptReplies, longestOutput: Math.floor(length) };
    if (sizeOf(kept) <= tokens) return kept;
  }
  return null;
}
