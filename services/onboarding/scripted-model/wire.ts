import { z } from 'zod';
import type { Message, TokenUsage, ToolCall } from '../../../core/ports/model.ts';

/** What a request asks, whichever API carried it. */
export interface Prompt {
  model: string;
  system: string;
  messages: Message[];
  tools: string[];
  maxOutputTokens: number | null;
}

export interface Answer {
  text: string;
  calls: ToolCall[];
  usage: TokenUsage;
  truncated: boolean;
}

/** One API's reading of a request's body. */
export interface Exchange {
  prompt: Prompt;
  /** The server-sent events that carry `answer` back. */
  stream(answer: Answer): Iterable<string>;
}

/** Both APIs take a message's text whole or in parts. */
export const content = z.union([
  z.string(),
  z.array(z.object({ text: z.string() })).transform((parts) => parts.map((part) => part.text).join('')),
]);

/** Cuts text into a few pieces, so that a client has to join them as it would a real model's. */
export function pieces(text: string): string[] {
  const characters = Array.from(text);
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((index) => characters.slice(index * size, (index + 1) * size).join('')).filter(Boolean);
}
