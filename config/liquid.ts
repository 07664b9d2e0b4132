import {
  analyzeSync,
  ForTag,
  Liquid,
  LiquidError,
  Tag,
  type Template,
  toValueSync,
  Value,
  type Variable,
} from 'liquidjs';
import { suggest } from '../support/spelling.ts';
import type { Flaw } from './diagnostics.ts';
import { isMap } from './fields.ts';

export interface StrictTemplate {
  /** Lines count from the template's first. A template with flaws must not be rendered. */
  flaws: Flaw[];
  /** The variables that it reads, such as `issue.title`. */
  reads: string[];
  render(variables: object): string;
}

const FILE_TAGS = ['include', 'render', 'layout'];

/** Parses Liquid, and finds the unknown names in every branch. `sample` has each variable, with no list left empty. */
export function compileTemplate(
  source: string,
  sample: object,
  filters: Record<string, (value: unknown) => string> = {},
): StrictTemplate {
  const engine = new Liquid({
    strictVariables: true,
    // Lets `if` and `default` ask about what may be absent, such as `issue.labels.first`.
    lenientIf: true,
    catchAllErrors: true,
    // Stands in for the file system.
    templates: {},
    timezoneOffset: 0,
    renderLimit: 2000,
    memoryLimit: 10_000_000,
  });
  for (const [name, filter] of Object.entries(filters)) engine.registerFilter(name, filter);
  let templates: Template[];
  try {
    templates = engine.parse(source);
  } catch (error) {
    return { flaws: flawsIn(error), reads: [], render: () => '' };
  }
  const variables = variablesOf(templates);
  const flaws = [
    ...variables.flatMap((variable) => unknownNames(variable, sample)),
    ...descendants(templates).flatMap((template) => [
      ...fileAccess(template),
      ...unknownFilters(template, Object.keys(engine.filters).sort()),
      ...unknownNamesOfItem(template, sample),
    ]),
  ];
  return { flaws, reads: variables.map(String), render: (scope) => engine.renderSync(templates, scope) };
}

/** The causes of an error from Liquid, which nests them. */
export function flawsIn(error: unknown): Flaw[] {
  if (!LiquidError.is(error)) throw error;
  if ('errors' in error && Array.isArray(error.errors)) return error.errors.flatMap(flawsIn);
  return [{ line: lineOf(error), message: `Liquid: ${error.message.replace(/, line:\d+, col:\d+$/, '')}.` }];
}

function descendants(templates: Template[]): Template[] {
  return templates.flatMap((template) => [
    template,
    ...descendants(template.children ? toValueSync(template.children(false, true)) : []),
  ]);
}

/** Those that the templates read and do not define. */
function variablesOf(templates: Template[]): Variable[] {
  return Object.values(analyzeSync(templates, { partials: false }).globals).flat();
}

function fileAccess(template: Template): Flaw[] {
  if (!(template instanceof Tag && FILE_TAGS.includes(template.name))) return [];
  return [{ line: lineOf(template), message: `"${template.name}" is not allowed: a template cannot read files.` }];
}

function unknownFilters(template: Template, known: string[]): Flaw[] {
  return [...(template.arguments?.() ?? [])]
    .flatMap((argument) => (argument instanceof Value ? argument.filters : []))
    .filter(({ name }) => !known.includes(name))
    .map(({ name }) => ({ line: lineOf(template), message: `Unknown filter "${name}". ${suggest(name, known)}` }));
}

/** In `for blocker in issue.blocked_by`, holds the uses of `blocker` to the fields that a blocker has. */
function unknownNamesOfItem(template: Template, sample: object): Flaw[] {
  if (!(template instanceof ForTag)) return [];
  const items = template.collection
    .getText()
    .split('.')
    .reduce<unknown>((value, name) => fieldsOf(value).get(name), sample);
  if (!Array.isArray(items)) return [];
  return variablesOf(template.templates)
    .filter(({ segments }) => segments[0] === template.variable)
    .flatMap((variable) => unknownNames(variable, { [template.variable]: items[0] }));
}

function unknownNames({ segments, location }: Variable, sample: object): Flaw[] {
  let value: unknown = sample;
  for (const [depth, segment] of segments.entries()) {
    // What `issue[name]` means is known only when it is rendered.
    if (typeof segment === 'object') break;
    const fields = fieldsOf(value);
    const name = typeof segment === 'number' ? 'first' : segment;
    if (!fields.has(name)) {
      const help = fields.size === 0 ? `"${segments[depth - 1]}" has no fields.` : suggest(name, [...fields.keys()]);
      return [{ line: location.row, message: `Unknown variable "${segments.slice(0, depth + 1).join('.')}". ${help}` }];
    }
    value = fields.get(name);
  }
  return [];
}

function fieldsOf(value: unknown): Map<string, unknown> {
  if (Array.isArray(value)) return fieldsOf({ first: value[0], last: value[0], size: 1 });
  if (typeof value === 'string') return fieldsOf({ size: 1 });
  return new Map(isMap(value) ? Object.entries(value) : []);
}

function lineOf({ token }: Pick<Template, 'token'>): number {
  return token.getPosition()[0] ?? 1;
}
