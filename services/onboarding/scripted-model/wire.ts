import { z } from 'zod';
import type { Message, TokenUsage, ToolCall } from '../../../core/ports/model.ts';

/** What a request asks, whichever API carried it. */
export interface Prompt {
  model: string;
  system: string;
  messages: Message[];
  /** A tool in a namespace is `namespace.name`. */
  tools: string[];
  maxOutputTokens: number | null;
}

/** `namespace` and `custom` are for the Responses API. A custom tool takes plain text as its `arguments`. */
export type Call = ToolCall & { namespace?: string | undefined; custom?: boolean | undefined };

export interface Answer {
  text: string;
  calls: Call[];
  usage: TokenUsage;
  truncated: boolean;
}

/** One API's reading of a request's body. */
export interface Exchange {
  prompt: Prompt;
  /** The server-sent events that carry `answer` back. */
  stream(answer: Answer): Iterable<string>;
  /** The body that carries it when no stream was asked for. */
  whole(answer: Answer): object;
}

const picture = z.union([
  z.object({ type: z.literal('input_image'), image_url: z.string() }).transform((part) => part.image_url),
  z
    .object({ type: z.literal('image_url'), image_url: z.object({ url: z.string() }) })
    .transform((part) => part.image_url.url),
  z
    .object({ type: z.literal('image'), source: z.object({ media_type: z.string(), data: z.string() }) })
    .transform(({ source }) => `data:${source.media_type};base64,${source.data}`),
]);

/** What a part of a message adds to its text. */
export const part = z.union([
  z.object({ text: z.string() }).transform(({ text }) => text),
  picture.transform(() => ''),
]);

/** Every API takes a message's text whole or in parts. */
export const content = z.union([z.string(), z.array(part).transform((parts) => parts.join(''))]);

/** The URLs of the images anywhere in a request's body, in order. */
export function imagesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const isPart = 'image_url' in value || 'source' in value;
  const url = isPart ? picture.safeParse(value).data : undefined;
  return url === undefined ? Object.values(value).flatMap(imagesIn) : [url];
}

export function namedEvent<Event extends { type: string }>(event: Event): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

/** Cuts text into a few pieces, so that a client has to join them as it would a real model's. */
export function pieces(text: string): string[] {
  const characters = Array.from(text);
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((index) => characters.slice(index * size, (index + 1) * size).join('')).filter(Boolean);
}
