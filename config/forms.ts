import type { z } from 'zod';

/** What a field accepts, where that is done by code that a generator of JSON Schema cannot read. */
export type Form =
  | { kind: 'number'; range?: { minimum: number; maximum: number } }
  | { kind: 'flag' }
  | { kind: 'choice'; choices: readonly string[] }
  | { kind: 'list' | 'map' | 'variable'; of: z.ZodType }
  | { kind: 'block'; shape: z.ZodRawShape; shorthand: string | undefined };

const forms = new WeakMap<z.core.$ZodType, Form>();

export function inForm<Field extends z.ZodType>(form: Form, field: Field): Field {
  forms.set(field, form);
  return field;
}

/** A refined field has the form of the one that it refines. */
export function formOf(field: z.core.$ZodType): Form | undefined {
  return forms.get(field) ?? (field._zod.parent && formOf(field._zod.parent));
}
