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

type Counts = Record<'input' | 'cached' | 'cacheWrite' | 'output' | 'total', number | null | undefined>;

/** Null for the zeros or gaps with which some servers say that they did not count. */
export function toUsage({ input, cached, cacheWrite, output, total }: Counts): TokenUsage | null {
  if (!input || typeof output !== 'number') return null;
  const cachedTokens = Math.min(cached ?? 0, input);
  return {
    inputTokens: input,
    cachedTokens,
    ...(cacheWrite ? { cacheWriteTokens: Math.min(cacheWrite, input - cachedTokens) } : {}),
    // Some providers charge for reasoning but count it only in the total.
    outputTokens: Math.max(output, (total ?? 0) - input),
  };
}
