import { z } from 'zod';
import type { TokenUsage, ToolCall } from '../../core/ports/model.ts';
import { streamError } from './problem.ts';
import { toUsage, type WireReply } from './wire-api.ts';

// Compatible servers stray too far from the SDK's types to rely on them: any field may be null or absent.
const text = z.string().nullish();
const count = z.number().nullish();

const usage = z
  .object({
    prompt_tokens: count,
    prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    completion_tokens: count,
    total_tokens: count,
  })
  .transform((counts) =>
    toUsage({
      input: counts.prompt_tokens,
      cached: counts.prompt_tokens_details?.cached_tokens,
      cacheWrite: counts.prompt_tokens_details?.cache_write_tokens,
      output: counts.completion_tokens,
      total: counts.total_tokens,
    }),
  )
  .nullish();

const callDelta = z.object({
  index: count,
  id: text,
  function: z.object({ name: text, arguments: text }).nullish(),
  /** Gemini signs its reasoning here, and rejects a call that comes back without the signature. */
  extra_content: z.unknown().optional(),
});

const reasoningDetail = z.looseObject({ type: text, index: count, text, signature: text });

const delta = z
  .object({
    content: z.union([text, z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text).join(''))]),
    refusal: text,
    reasoning_content: text,
    reasoning: text,
    reasoning_text: text,
    reasoning_details: z.array(reasoningDetail).nullish(),
    tool_calls: z.array(callDelta).nullish(),
  })
  .partial();

const chunk = z.object({
  usage,
  choices: z.array(z.object({ delta: delta.nullish(), finish_reason: text, usage })).nullish(),
});

/** The provider's own fields, to be sent back on the message and on each of its calls. */
export const chatReplay = z.object({ message: z.looseObject({}), calls: z.array(z.looseObject({})) });

const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text'] as const;
const CUT_SHORT = ['length', 'max_tokens', 'model_length'];
const FAILED = ['content_filter', 'error', 'abort', 'network_error', 'insufficient_system_resource'];

interface CallSoFar extends ToolCall {
  index: number | null;
  extras: Record<string, unknown>;
}

/** Puts a Chat Completions reply together from its chunks. */
export class ChatReply {
  #text = '';
  #finishReason: string | null = null;
  #usage: TokenUsage | null = null;
  readonly #calls: CallSoFar[] = [];
  readonly #reasoning: Record<string, string> = {};
  readonly #details: z.infer<typeof reasoningDetail>[] = [];

  add(received: unknown): void {
    const { usage, choices } = chunk.parse(received);
    const choice = choices?.[0];
    this.#usage = usage ?? choice?.usage ?? this.#usage;
    this.#finishReason = choice?.finish_reason || this.#finishReason;

    const delta = choice?.delta ?? {};
    this.#text += delta.content || delta.refusal || '';
    // Some servers send the same reasoning under two of the names.
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) this.#reasoning[field] = (this.#reasoning[field] ?? '') + delta[field];
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    for (const call of delta.tool_calls ?? []) this.#addCall(call);
  }

  /** Null when no chunk said that the reply was over. */
  finished(): WireReply | null {
    const reason = this.#finishReason;
    if (reason === null) return null;
    if (FAILED.includes(reason)) throw streamError({ code: reason, message: `The reply ended with "${reason}".` });
    const replay: z.infer<typeof chatReplay> = {
      message: this.#details.length > 0 ? { reasoning_details: this.#details } : this.#reasoning,
      calls: this.#calls.map((call) => call.extras),
    };
    return {
      text: this.#text,
      toolCalls: this.#calls,
      replay,
      truncated: CUT_SHORT.includes(reason),
      usage: this.#usage,
    };
  }

  #addDetail(detail: z.infer<typeof reasoningDetail>): void {
    const last = this.#details.at(-1);
    if (detail.type === 'reasoning.text' && last?.type === detail.type && last.index === detail.index) {
      Object.assign(last, detail, { text: (last.text ?? '') + (detail.text ?? '') });
    } else {
      this.#details.push(detail);
    }
  }

  #addCall({ index = null, id, function: part, extra_content }: z.infer<typeof callDelta>): void {
    let call = this.#calls.findLast((earlier) => earlier.index === index);
    // Some servers give every call the same index, or none. Then only a name with a new id marks the next call.
    if (!call || (part?.name && call.name && (id ? id !== call.id : index === null))) {
      call = { index, id: '', name: '', arguments: '', extras: {} };
      this.#calls.push(call);
    }
    call.id ||= id ?? '';
    call.name ||= part?.name ?? '';
    call.arguments += part?.arguments ?? '';
    if (extra_content) call.extras = { extra_content };
  }
}
