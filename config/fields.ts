import { z } from 'zod';
import { suggest } from '../support/spelling.ts';
import { type Environment, variableIn } from './environment.ts';
import { inForm } from './forms.ts';

/** The forms that values take in the front matter, where every scalar arrives as text. */

/** Carried by the zod issues whose severity is not always that of an error. */
export type IssueParams = { knownKeys?: string[]; unsetVariable?: string };

const EXPECTED_TEXT = 'Expected one piece of text. Quote it if it starts with a bracket or holds ": ".';
const EXPECTED_MAP = 'Expected "key: value" lines here, each with a space after the colon.';

export const text = z.string(EXPECTED_TEXT).trim().min(1, { error: 'Expected some text.', abort: true });

/** Text that may be `$NAME`. Taken literally, `${NAME}` would be sent to a service as if it were the key. */
export const withoutBraces = z.string(EXPECTED_TEXT).refine((value) => !/^\$\{\w+\}$/.test(value), {
  error: 'Write a variable as $NAME, without braces.',
  abort: true,
});

export const secret = withoutBraces.pipe(text);

export function number(expected: string, accepts: (value: number) => boolean) {
  const error = `Expected ${expected}.`;
  const field = z
    .string(error)
    .trim()
    .regex(/^\+?(\d[\d_]*\.?\d*|\.\d+)(e[+-]?\d+)?$/i, error)
    .transform((digits) => Number(digits.replaceAll('_', '')))
    .refine((value) => Number.isFinite(value) && accepts(value), error);
  return inForm({ kind: 'number' }, field);
}

export function integer(least: number, most = Number.MAX_SAFE_INTEGER) {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  const field = number(
    `a whole number ${range}`,
    (value) => Number.isInteger(value) && value >= least && value <= most,
  );
  return inForm({ kind: 'number', range: { minimum: least, maximum: most } }, field);
}

export const flag = inForm({ kind: 'flag' }, z.stringbool({ error: 'Expected true or false.' }));

/** One of `choices`, in any case. */
export function choice<const Choice extends string>(choices: readonly Choice[]) {
  const valid = `Valid choices: ${choices.join(', ')}.`;
  const field = z.string(`Expected one word. ${valid}`).transform((written, context) => {
    const word = written.trim().toLowerCase();
    const chosen = choices.find((candidate) => candidate === word);
    if (chosen !== undefined) return chosen;
    context.addIssue(`"${written}" is not known. ${suggest(word, choices)}`);
    return z.NEVER;
  });
  return inForm({ kind: 'choice', choices }, field);
}

/** The address of an HTTP API, without a final slash. */
export const endpoint = text
  .refine(isHttpUrl, { error: 'Expected a URL that starts with https:// or http://.', abort: true })
  .transform((url) => new URL(url))
  .refine((url) => url.username + url.password === '', 'Take the user and password out of this URL.')
  .transform((url) => url.href.replace(/\/+$/, ''));

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

/** One value stands for a list of one. A rejected item leaves a hole, so that the others keep their numbers. */
export function numberedList<Item extends z.ZodType>(item: Item) {
  const field = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item.optional()));
  return inForm({ kind: 'list', of: item }, field);
}

export function list<Item extends z.ZodType>(item: Item) {
  return numberedList(item).transform((items) => items.filter((each) => each !== undefined));
}

/** A map whose keys are the user's own. */
export function mapOf<Value extends z.ZodType>(value: Value) {
  const field = z.preprocess((map) => (isEmptyList(map) ? {} : map), z.record(z.string(), value, EXPECTED_MAP));
  return inForm({ kind: 'map', of: value }, field).default({});
}

/** A map with known keys, where a key with no value is as good as absent. Bare text is the value of `shorthand`. */
export function block<Shape extends z.ZodRawShape>(shape: Shape, shorthand?: keyof Shape & string) {
  const params: IssueParams = { knownKeys: Object.keys(shape) };
  const unknownKey = z.custom(() => false, { params });
  const known: z.ZodType<z.output<z.ZodObject<Shape>>> = z.object(shape, EXPECTED_MAP).catchall(unknownKey);
  const field = z.preprocess((value) => {
    if (isBlank(value) || isEmptyList(value)) return {};
    if (typeof value === 'string' && shorthand !== undefined) return { [shorthand]: value };
    if (!isMap(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, isBlank(each) ? undefined : each]));
  }, known);
  return inForm({ kind: 'block', shape, shorthand }, field);
}

/** Makes fields that read the environment when their value is `$NAME`. */
export function expanding(env: Environment) {
  return <Field extends z.ZodType>(field: Field) => {
    const open = z.preprocess((value, context) => {
      const braces = typeof value === 'string' ? withoutBraces.safeParse(value).error : undefined;
      for (const { message } of braces?.issues ?? []) context.addIssue(message);
      const name = variableIn(value);
      if (name === undefined) return value;
      const params: IssueParams = { unsetVariable: name };
      if (!env.has(name)) context.addIssue({ code: 'custom', params });
      return env.get(name)?.trim();
    }, field);
    return inForm({ kind: 'variable', of: field }, open);
  };
}

export function isMap(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isBlank(value: unknown): boolean {
  return value === null || (typeof value === 'string' && value.trim() === '');
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}
