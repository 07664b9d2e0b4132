import type OpenAI from 'openai';
import type { ModelRequest, TokenUsage, ToolCall } from '../../core/ports/model.ts';
import type { Dialect } from './dialect.ts';

export interface WireCall {
  client: OpenAI;
  model: string;
  dialect: Dialect;
  /** Any `replay` in its messages is one that this API returned for this model. */
  request: ModelRequest;
  signal: AbortSignal;
  /** To be called whenever the provider sends something. */
  onProgress(): void;
}

export interface WireReply {
  text: string;
  /** As the provider sent them, so an id may be empty or repeated. */
  toolCalls: ToolCall[];
  replay: unknown;
  truncated: boolean;
  usage: TokenUsage | null;
}

/** Makes one streamed call. Null when the stream ended, or was aborted, before the reply did. */
export type WireApi = (call: WireCall) => Promise<WireReply | null>;

type Count = number | null | undefined;

/** Null for the zeros or gaps with which some servers say that they did not count. */
export function toUsage(counts: { input: Count; cached: Count; output: Count; total: Count }): TokenUsage | null {
  const { input, cached, output, total } = counts;
  if (!input || typeof output !== 'number') return null;
  return {
    inputTokens: input,
    cachedTokens: Math.min(cached ?? 0, input),
    // Some providers charge for reasoning but count it only in the total.
    outputTokens: Math.max(output, (total ?? 0) - input),
  };
}
