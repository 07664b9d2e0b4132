/** Reads a call's arguments. It forgives the slips whose meaning is certain, and never completes what was cut short. */

import { z } from 'zod';
import { messageOf } from '../../../core/errors.ts';
import { isObject } from '../../../core/json.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import { parametersOf } from './parameters.ts';
import { type JsonSchema, malformed, type Tool } from './tool.ts';

const ANY_OBJECT = z.looseObject({});
const STRING_LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"?/gs;

/** Allows line breaks and tabs that were written raw in a string. */
function parseLeniently(json: string): unknown {
  const escaped = (character: string) => (character < ' ' ? JSON.stringify(character).slice(1, -1) : character);
  return JSON.parse(json.replace(STRING_LITERAL, (literal) => literal.replace(/\p{Cc}/gu, escaped)));
}

function isOneOf(schema: JsonSchema, types: readonly string[]): boolean {
  return types.some((type) => schema.type === type);
}

/** A number, a boolean, a list or an object that was written as a string. */
function unquoted(value: unknown, schema: JsonSchema): unknown {
  if (typeof value !== 'string' || !isOneOf(schema, ['number', 'integer', 'boolean', 'array', 'object'])) return value;
  try {
    return parseLeniently(value);
  } catch {
    return value;
  }
}

/** Models often write null, or an empty string, for an optional argument that they mean to leave out. */
function isLeftOut(value: unknown, schema: unknown, isRequired: boolean): boolean {
  if (!isObject(schema)) return false;
  if (value === '') return !isRequired && Boolean(schema.minLength);
  return value === null && typeof schema.type === 'string' && schema.type !== 'null';
}

function mended(written: unknown, schema: unknown): unknown {
  if (!isObject(schema)) return written;
  const value = unquoted(written, schema);
  if (Array.isArray(value)) return value.map((item) => mended(item, schema.items));
  const { properties } = schema;
  if (!isObject(value) || !isObject(properties)) return value;
  const required = [schema.required].flat();
  const given = Object.entries(value).filter(
    ([key, each]) => !isLeftOut(each, properties[key], required.includes(key)),
  );
  return Object.fromEntries(given.map(([key, each]) => [key, mended(each, properties[key])]));
}

export function parseArguments(tool: Tool, json: string): { input: unknown } | ToolResult {
  let written: unknown;
  try {
    written = parseLeniently(json.trim() || '{}');
  } catch (error) {
    return malformed(`The arguments are not valid JSON (${messageOf(error)}). Call ${tool.name} again.`);
  }
  const schema = tool.schema instanceof z.ZodType ? tool.schema : ANY_OBJECT;
  const parsed = schema.safeParse(mended(written, parametersOf(tool)));
  if (parsed.success) return { input: parsed.data };
  return malformed(`${z.prettifyError(parsed.error)}\nCall ${tool.name} again with that corrected.`);
}
