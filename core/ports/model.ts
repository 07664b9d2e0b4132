import { Outage, Refusal } from '../errors.ts';
import type { Price } from '../settings.ts';

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  arguments: string;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  toolCalls: ToolCall[];
  /** Plain JSON that the provider needs back, such as its reasoning. Other models ignore it. */
  replay?: unknown;
}

export interface UserMessage {
  role: 'user';
  text: string;
  /** As `data:` URLs. */
  images?: string[];
}

export type Message = UserMessage | AssistantMessage | { role: 'tool'; callId: string; output: string };

export interface ToolDefinition {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolDefinition[];
  maxOutputTokens: number;
  /** The same for every call of a conversation, to help the provider's prompt cache. */
  cacheKey: string;
}

export interface TokenUsage {
  /** Includes the tokens that were read from the cache, and those written to it. */
  inputTokens: number;
  cachedTokens: number;
  /** The part of `inputTokens` that was written to the cache, which some providers charge more for. */
  cacheWriteTokens?: number;
  outputTokens: number;
}

export interface ModelReply {
  message: AssistantMessage;
  /** The output cap cut the reply short, so its tool calls must not run. */
  truncated: boolean;
  /** Null when the provider did not say. */
  usage: TokenUsage | null;
}

/** The provider accepted a call and then broke off, so it may charge for it. */
export class BrokenReply extends Outage {}

/** The provider wrote a reply and then withheld it, so it may charge for it. */
export class FilteredReply extends Refusal {}

/** Whether a call that failed with this error must be counted as paid for. */
export function mayBeCharged(error: unknown): boolean {
  return error instanceof BrokenReply || error instanceof FilteredReply;
}

/** The request is more than the model can take at once. A shorter one may pass. */
export class Overflow extends Refusal {}

/** The request may pass without its images. */
export class ImagesRefused extends Refusal {}

/** A price with what only the price table knows. */
export interface Rates extends Price {
  /** For input that is written to the cache. Without it, that costs the same as other input. */
  cacheWrite?: number;
  /** For the whole of a call that has more input tokens than `above`. */
  long?: Rates & { above: number };
}

/** At most `count` calls to the models of one `pool` may be in flight, across all workers. */
export interface Slots {
  pool: string;
  count: number;
}

export interface Model {
  readonly name: string;
  /** Null when neither the settings nor the price table know. */
  readonly price: Rates | null;
  readonly contextWindow: number | null;
  readonly slots?: Slots;
  /** One streamed call, with no retry. Throws an `Outage`, a `Refusal`, or the signal's reason. */
  complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
}
