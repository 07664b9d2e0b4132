/** Readers of JSON that nobody has vouched for. Each takes what is of the wrong kind to be empty. */

import { isObject, type JsonObject, parseJson } from '../../../core/json.ts';

export type Json = JsonObject;

export function objectIn(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function parseObject(text: string): Json {
  return objectIn(parseJson(text));
}

export function objectsIn(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(objectIn) : [];
}

export function textIn(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function countIn(value: unknown): number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : 0;
}

/** `fields` is a list of names with white space between them. */
export function pick(object: Json, fields: string): Json {
  const names = fields.split(/\s+/);
  return Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));
}

/** A message's content is text, or a list of parts that each go through `confinePart`. */
export function confineContent(content: unknown, confinePart: (part: Json) => Json): unknown {
  return typeof content === 'string' || content == null ? content : objectsIn(content).map(confinePart);
}

/** An API refuses an empty list of tools, and a choice among none. */
export function withTools(request: Json, tools: Json[]): Json {
  const { tools: _, tool_choice, parallel_tool_calls, ...rest } = request;
  return tools.length === 0 ? rest : { ...request, tools };
}

export function isInline(url: unknown): boolean {
  return textIn(url).startsWith('data:');
}

/** A file's data is a `data:` URL or bare base64. Some routers would fetch any other URL that they find there. */
export function isInlineFile(data: unknown): boolean {
  return isInline(data) || (typeof data === 'string' && !data.includes(':'));
}

export function lowerOf(asked: unknown, granted: number): number {
  return Math.min(countIn(asked) || granted, granted);
}
