import type { z } from 'zod';
import { VARIABLE_NAME } from './environment.ts';
import { type Form, formOf } from './forms.ts';
import { frontMatterSchema } from './schema.ts';

type Schema = Record<string, unknown>;

/** Drover reads every scalar as the text that was written, so `name: 42` is text, whatever YAML makes of it. */
const TEXT = { $ref: '#/definitions/text' };
const VARIABLE = { $ref: '#/definitions/variable' };
/** A key with no value is as good as absent. */
const BLANK = { $ref: '#/definitions/blank' };
const EMPTY_LIST = { type: 'array', maxItems: 0 };

const definitions = {
  text: { anyOf: [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }] },
  variable: { type: 'string', pattern: VARIABLE_NAME.source.replace('^', '^\\$') },
  blank: { enum: [null, ''] },
};

function either(...schemas: Schema[]): Schema {
  const all = schemas.flatMap((schema) => (Array.isArray(schema.anyOf) ? schema.anyOf : [schema]));
  return { anyOf: [...new Set(all)] };
}

/** JSON Schema's patterns have no flag for this. */
function inAnyCase(words: readonly string[]): Schema {
  const letters = words.join('|').replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return { type: 'string', pattern: `^(${letters})$` };
}

function schemaOfForm(form: Form): Schema {
  switch (form.kind) {
    case 'number': {
      const digits = { type: 'string', pattern: '^\\+?[0-9.][0-9_.eE+-]*$' };
      return either(form.range ? { type: 'integer', ...form.range } : { type: 'number', minimum: 0 }, digits);
    }
    case 'flag': {
      const words = ['true', 'false', 'yes', 'no', 'y', 'n', 'on', 'off', 'enabled', 'disabled', '1', '0'];
      return either({ enum: [true, false] }, { type: 'integer', minimum: 0, maximum: 1 }, inAnyCase(words));
    }
    case 'choice':
      return either({ enum: form.choices }, inAnyCase(form.choices));
    case 'variable':
      return either(schemaOf(form.of), VARIABLE);
    case 'list':
      return either({ type: 'array', items: schemaOf(form.of) }, schemaOf(form.of));
    case 'map':
      return either({ type: 'object', additionalProperties: schemaOf(form.of) }, EMPTY_LIST);
    case 'block': {
      const fields = Object.entries(form.shape);
      const properties = fields.map(([key, field]) => [
        key,
        { ...either(schemaOf(field), BLANK), ...defaultOf(field) },
      ]);
      const map = { type: 'object', properties: Object.fromEntries(properties), additionalProperties: false };
      const short = fields.filter(([key]) => key === form.shorthand).map(([, field]) => schemaOf(field));
      return either(map, ...short, EMPTY_LIST, BLANK);
    }
  }
}

function schemaOf(field: z.core.$ZodType): Schema {
  const form = formOf(field);
  if (form) return schemaOfForm(form);
  const { def } = (field as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return schemaOf(def.innerType);
  if (def.type === 'pipe') return schemaOf(def.in);
  if (def.type === 'string') return TEXT;
  throw new Error(`A field of type ${def.type} needs a form. See forms.ts.`);
}

function defaultOf(field: z.core.$ZodType): Schema {
  const { def } = (field as z.core.$ZodTypes)._zod;
  const value = 'defaultValue' in def ? def.defaultValue : {};
  return typeof value === 'object' && Object.keys(value ?? {}).length === 0 ? {} : { default: value };
}

/**
 * The front matter as an editor's YAML parser sees it. It finds unknown keys and values of the wrong shape, and leaves
 * the rest to `drover check`.
 */
export function frontMatterJsonSchema() {
  const root = schemaOf(frontMatterSchema(new Map()));
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'Drover workflow', ...root, definitions };
}
