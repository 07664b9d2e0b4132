/** How much a model can be sent, and the signs that it was sent too much. */

import type { AgentSession } from '../../../core/ports/agent.ts';
import type { Model, ModelReply } from '../../../core/ports/model.ts';
import { MAX_OUTPUT_TOKENS } from '../../../core/run/budget.ts';
import { type AgentEvent, entriesOf, type JournalEntry, SUMMARY_THREAD } from '../../../core/run/journal.ts';
import { estimateTokens } from '../../../core/run/tokens.ts';
import { count } from '../../../core/text/format.ts';
import { messagesOf, sinceLatestReply } from './conversation.ts';

/** Few hosted models have less. One that does says so, and the limit is then lowered. */
const ASSUMED_WINDOW = 128_000;
/** With less room than this beside what is always sent, no work can be done. */
export const LEAST_ROOM = 1_000;
const LEFT_AFTER_OVERFLOW = 0.75;
const OVERFLOWS_IN_A_ROW = 3;
/** Drover counts about a third too many tokens, so a provider that counts this share has not read them all. */
const TRUNCATED_SHARE = 0.5;
/** Less may be no more than the tools' schemas, which some servers count in a shorter form. */
const LEAST_MISSING = 4_096;

/** A request's tokens. `fixed` is the part that no compaction can remove. */
export interface Size {
  total: number;
  fixed: number;
}

/** The most input that leaves room for a reply. */
export function inputLimit({ runEntries }: AgentSession, model: Model, fixed: number): number {
  const window = model.contextWindow ?? Math.max(ASSUMED_WINDOW, 2 * fixed);
  const learnt = entriesOf(runEntries, 'overflowed').filter(({ data }) => data.model === model.name);
  return Math.floor(
    Math.min(window - Math.min(MAX_OUTPUT_TOKENS, window / 4), ...learnt.map(({ data }) => data.limit)),
  );
}

/** Lowers the limit for the next try. False if trying again is of no use. */
export async function learnFromOverflow(session: AgentSession, model: Model, { total, fixed }: Size): Promise<boolean> {
  const { runEntries } = session;
  const lastAnswer = runEntries.findLastIndex(
    ({ type, data }) => type === 'model_call' && data.thread !== SUMMARY_THREAD,
  );
  const inARow = entriesOf(runEntries.slice(lastAnswer + 1), 'overflowed').filter(
    ({ data }) => data.model === model.name,
  );
  const room = Math.floor((total - fixed) * LEFT_AFTER_OVERFLOW);
  if (room < LEAST_ROOM || inARow.length >= OVERFLOWS_IN_A_ROW) return false;
  await session.record({ type: 'overflowed', data: { model: model.name, limit: fixed + room } });
  return true;
}

/** The provider's count of a thread's last request, and Drover's of what is new. It includes replayed reasoning. */
export function reportedSize(entries: readonly JournalEntry[]): number {
  const since = sinceLatestReply(entries);
  const reply = entries.at(-1 - since.length);
  if (reply?.type !== 'model_call' || since.some(({ type }) => type === 'compacted')) return 0;
  return reply.data.usage.inputTokens + estimateTokens(messagesOf([reply, ...since]));
}

export function truncationWarnings(runEntries: readonly JournalEntry[]): string[] {
  return entriesOf(runEntries, 'warning').flatMap(({ data }) => (data.code === 'input_truncated' ? data.text : []));
}

/** Some local servers drop what does not fit, and say nothing. Since others only count oddly, the run goes on. */
export function noticeTruncation(
  session: AgentSession,
  key: string,
  sent: number,
  { usage }: ModelReply,
): AgentEvent[] {
  if (!usage || usage.inputTokens >= Math.min(sent * TRUNCATED_SHARE, sent - LEAST_MISSING)) return [];
  const setting = `\`models.${key}.context_window\``;
  if (truncationWarnings(session.runEntries).some((text) => text.includes(setting))) return [];
  const text = `The model was sent about ${count(sent)} tokens and counted ${count(usage.inputTokens)}, so its server seems to drop what does not fit. Raise the server's context length (for Ollama, \`OLLAMA_CONTEXT_LENGTH\`), and set ${setting} to the same number.`;
  return [{ type: 'warning', data: { code: 'input_truncated', text } }];
}
