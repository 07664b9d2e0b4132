/** A tool's schema as a model is shown it. One that a provider refuses fails every request, whatever is called. */

import { z } from 'zod';
import { isObject } from '../../../core/json.ts';
import type { JsonSchema, Tool } from './tool.ts';

/** llama.cpp compiles a length into that many rules of a grammar, and gives up at this many. */
const TOO_LONG_A_BOUND = 2_000;

/** What is left out here is still enforced when the call is made. OpenAI wants `items` on every list. */
function acceptable(key: string, value: unknown): unknown {
  if (value === Number.MAX_SAFE_INTEGER) return undefined;
  if (['maxLength', 'maxItems'].includes(key) && Number(value) >= TOO_LONG_A_BOUND) return undefined;
  return isObject(value) && [value.type].flat().includes('array') ? { items: {}, ...value } : value;
}

/** Providers take no alternatives at the top, so their properties are offered side by side. */
function asOneObject({ $schema: _, not: _not, oneOf, anyOf, allOf, ...schema }: JsonSchema): JsonSchema {
  const branches = [oneOf, anyOf, allOf, schema].flat().filter(isObject);
  return { ...schema, properties: Object.assign({}, ...branches.map(({ properties }) => properties)) };
}

export function parametersOf({ schema }: Tool): JsonSchema {
  const whole = schema instanceof z.ZodType ? z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) : schema;
  return JSON.parse(JSON.stringify(asOneObject(whole), acceptable));
}
