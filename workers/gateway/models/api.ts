import type { ModelReply } from '../../../core/ports/model.ts';
import type { OutputCap } from '../../../core/ports/model-provider.ts';
import type { Json } from './json.ts';

/**
 * What to do with one event of a reply. From the first that is held, none reaches the agent until the call is recorded.
 * Nothing is read after the `last`.
 */
export type Handling = 'pass' | 'drop' | 'hold' | 'last' | { error: unknown };

/** Follows one reply. */
export interface ReplyReader {
  event(event: Json): Handling;
  /** Takes a reply that was not streamed. */
  whole(body: Json): void;
  /** Null unless the reply came to its end. */
  reply(): ModelReply | null;
}

/** What the proxy must know of one of the APIs that it speaks. */
export interface Api {
  path: string;
  /** The agent's headers that are passed on. */
  headers: readonly string[];
  /** The request, less all that could go round the allow-list or the meter. What is not known to be safe is left out. */
  confine(request: Json): Json;
  /** A confined request, with its own cap lowered to `cap`. */
  capped(request: Json, cap: OutputCap): Json;
  /** `request` is as the agent wrote it. */
  reader(request: Json): ReplyReader;
  errorBody(status: number, message: string): Json;
  /** Ends a stream that has begun. */
  errorEvent(status: number, message: string): { event?: string; data: Json };
}

/** Stands in for a part of a message, so that the model knows why it cannot see it. */
export const LEFT_OUT = '[Drover left out an attachment. Only images and files that are sent inline reach the model.]';

export function openAiError(status: number, message: string) {
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  return { error: { message, type, param: null, code: null } };
}
