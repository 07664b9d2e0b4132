/** Carries out a compaction, one model call at a time. */

import { Refusal } from '../../../core/errors.ts';
import type { Halt, Prompt } from '../../../core/ports/agent.ts';
import { type Message, type Model, Overflow } from '../../../core/ports/model.ts';
import { type AgentEvent, entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import { smallModel } from '../../../core/run/routing.ts';
import { estimateTokens } from '../../../core/run/tokens.ts';
import { clip } from '../../../core/text/markdown.ts';
import type { Plan } from './compaction.ts';
import { contextOf, pinnedIn } from './context.ts';
import { messagesOf } from './conversation.ts';
import { prompt } from './prompts.ts';
import type { Thread } from './thread.ts';
import { inputLimit, learnFromOverflow } from './window.ts';

const SHOWN_LENGTH = 2_000;
const LISTED_LENGTH = 160;
const TOKENS_PER_WORD = 2.5;

/** What a compaction removes. Each turn is a reply and what followed it. */
interface Past {
  task: string;
  summary: string;
  turns: Message[][];
}

/** Records one `compacted`, unless it has learnt that it must try with less. A run never fails for want of a summary. */
export async function compact({ session, ownOf }: Thread, plan: Plan): Promise<Halt | null> {
  const past = pastOf(ownOf(session.entries), plan.keptReplies);
  const roles = smallModel(session.spec) ? (['small', 'main'] as const) : (['main'] as const);
  for (const role of past.turns.length > 0 ? roles : []) {
    let sent: { model: Model; total: number } | undefined;
    const promptFor = async (model: Model) => {
      const asked = summaryPrompt(past, plan, inputLimit(session, model, 0));
      sent = { model, total: asked.inputTokens };
      return asked;
    };
    try {
      return await session.callModel({ role, isSummary: true, promptFor });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isTooLong = error instanceof Overflow;
      if (isTooLong && sent && (await learnFromOverflow(session, sent.model, { ...sent, fixed: 0 }))) return null;
      await session.record(failure(`${error.message} ${error.fix}`));
    }
  }
  await session.record(compaction(past, plan, past.turns.length, ''));
  return null;
}

function pastOf(entries: readonly JournalEntry[], keptReplies: number): Past {
  const { summary, recent } = contextOf(entries);
  const messages = messagesOf(recent.filter(({ type }) => type !== 'instruction'));
  const starts = messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));
  const turns = starts.map((start, index) => messages.slice(index === 0 ? 0 : start, starts[index + 1]));
  const task = entriesOf(pinnedIn(entries), 'instruction')[0]?.data.text ?? '';
  return { task, summary: summary ?? '', turns: turns.slice(0, turns.length - keptReplies) };
}

/** Takes as many of the oldest turns as fit within `limit`. The rest wait for the next call. */
function summaryPrompt(past: Past, plan: Plan, limit: number): Prompt {
  const system = prompt('summary', { words: Math.floor(Math.min(plan.summaryTokens, limit / 4) / TOKENS_PER_WORD) });
  const known = { task: withinTokens(past.task, limit / 8), summary: withinTokens(past.summary, limit / 4) };
  const messagesWith = (turns: string[]): Message[] => [
    { role: 'user', text: prompt('transcript', { ...known, turns }) },
  ];
  const room = limit - estimateTokens([system, messagesWith([])]);

  const turns: string[] = [];
  let used = 0;
  for (const turn of past.turns) {
    const text = withinTokens(turn.flatMap(linesOf).join('\n'), room);
    used += estimateTokens(text) + 1;
    if (used > room && turns.length > 0) break;
    turns.push(text);
  }
  const request = { system, messages: messagesWith(turns), tools: [] };
  return {
    ...request,
    inputTokens: estimateTokens(request),
    eventsFor({ message }) {
      const text = message.text.trim();
      return [...(text ? [] : [failure('The reply was empty.')]), compaction(past, plan, turns.length, text)];
    },
  };
}

function linesOf(message: Message): string[] {
  if (message.role === 'tool') return [`[Result] ${clip(message.output, SHOWN_LENGTH)}`];
  if (message.role === 'user') return [`[Message] ${clip(message.text, 4 * SHOWN_LENGTH)}`];
  const calls = message.toolCalls.map((call) => `[Call] ${call.name} ${clip(call.arguments, SHOWN_LENGTH)}`);
  return message.text ? [`[Agent] ${clip(message.text, SHOWN_LENGTH)}`, ...calls] : calls;
}

/** Where no summary was `written`, a list of the calls takes its place. */
function compaction(past: Past, plan: Plan, covered: number, written: string): AgentEvent {
  const calls = past.turns
    .slice(0, covered)
    .flatMap((turn) => turn.flatMap((message) => (message.role === 'assistant' ? message.toolCalls : [])))
    .map((call) => `${call.name} ${call.arguments}`.slice(0, LISTED_LENGTH));
  const text = written || (covered > 0 ? prompt('unsummarised', { summary: past.summary, calls }) : past.summary);
  const left = past.turns.length - covered;
  const end = left > 0 ? { isPartial: true as const } : { longestOutput: plan.longestOutput };
  const summary = withinTokens(text, plan.summaryTokens);
  return { type: 'compacted', data: { summary, keptReplies: plan.keptReplies + left, ...end } };
}

function failure(cause: string): AgentEvent {
  return { type: 'warning', data: { code: 'summary_failed', text: `A summary of the conversation failed. ${cause}` } };
}

function withinTokens(text: string, tokens: number): string {
  let shown = text;
  for (let length = text.length; length > 0 && estimateTokens(shown) > tokens; shown = clip(text, length)) {
    length = Math.floor(length * 0.95 * Math.max(0, tokens / estimateTokens(shown)));
  }
  return shown;
}
