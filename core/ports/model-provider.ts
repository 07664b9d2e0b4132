import type { Outage, Refusal } from '../errors.ts';

/** The most that a reply may hold, and what this provider's Chat Completions call that. */
export interface OutputCap {
  tokens: number;
  chatField: 'max_tokens' | 'max_completion_tokens';
}

/** A call that is already written in the API of its model. */
export interface WrittenCall {
  /** Empty, or with its `?`. */
  query: string;
  headers: Record<string, string>;
  maxOutputTokens: number;
  /** Asked again, with another cap, if the provider takes offence at the first. */
  body(cap: OutputCap): object;
}

/** Where another agent's calls to one model go. Nothing that it returns or throws about a failure holds the key. */
export interface ModelProvider {
  /** How long it may say nothing in a call. The caller keeps the time. */
  readonly silenceMs: number;
  /** Adds the key. A reply that is not a success comes with its `failure`. Throws an `Outage`, or the signal's reason. */
  send(call: WrittenCall, signal: AbortSignal): Promise<{ response: Response; failure?: Outage | Refusal }>;
  /** Sorts what reading a reply threw, or the `error` object that the provider put in it. */
  failureOf(cause: { thrown: unknown } | { reported: unknown }): Outage | Refusal;
  withoutKey(text: string): string;
}
