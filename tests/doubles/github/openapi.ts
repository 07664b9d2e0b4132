import { oncePerProcess } from '../../support/once-per-process.ts';
import { loadDeclarations } from './openapi-declarations.ts';

const declarations = await oncePerProcess(import.meta.url, loadDeclarations);
const ANY_ERROR = {
  anyOf: ['basic-error', 'validation-error'].map((name) => ({ ref: ['components', 'schemas', name] })),
};

/** GitHub's description of a route such as `GET /user`. Its checks return what is wrong, as a list of sentences. */
export function describeRoute(route) {
  const [method, path] = route.split(' ');
  const reference = at(declarations, 'paths', path)?.fields[method.toLowerCase()];
  if (!reference) throw new Error(`GitHub has no route ${route}.`);
  const operation = resolve(reference);

  return {
    operation: reference.ref.at(-1),

    checkRequest({ query = {}, body }) {
      const queryType = at(operation, 'parameters', 'query') ?? { fields: {}, required: [] };
      const bodyType = at(operation, 'requestBody', 'content', 'application/json') ?? 'never';
      const isBodyChecked = body !== undefined || operation.required.includes('requestBody');
      return [
        ...mismatches(query, queryType, `${route} query`, { complete: true, fromText: true }),
        ...(isBodyChecked ? mismatches(body, bodyType, `${route} body`, { complete: true }) : []),
      ];
    },

    /** A reply may leave fields out. Errors need not be listed for the route, since GitHub lists only some. */
    checkReply(status, body) {
      const reply = at(operation, 'responses', status);
      if (!reply && status < 400) return [`${route} never answers ${status}`];
      const type = at(reply, 'content', 'application/json') ?? (status < 400 ? 'never' : ANY_ERROR);
      return type === 'never' && body === undefined ? [] : mismatches(body, type, `${route} ${status}`, {});
    },
  };
}

function resolve(type) {
  return type?.ref ? at(declarations, ...type.ref) : type;
}

function at(type, ...names) {
  return names.reduce((parent, name) => resolve(parent?.fields?.[name]), resolve(type));
}

/** The types that a value may have, with references, unions and intersections worked out. */
function alternatives(unresolved) {
  const type = resolve(unresolved);
  if (type.anyOf) return type.anyOf.flatMap(alternatives);
  if (!type.allOf) return [type];
  return type.allOf.map(alternatives).reduce((left, right) => left.flatMap((a) => right.map((b) => intersect(a, b))));
}

function intersect(a, b) {
  if (!a.fields || !b.fields) return a.fields ? b : a;
  return {
    fields: { ...a.fields, ...b.fields },
    required: [...a.required, ...b.required],
    others: a.others ?? b.others,
  };
}

function mismatches(value, type, where, options) {
  const results = alternatives(type).map((each) => mismatchesOfOne(value, each, where, options));
  const nearest = results.filter(Boolean).sort((a, b) => a.length - b.length)[0];
  return nearest ?? [`${where} cannot be ${JSON.stringify(value)}`];
}

/** Null when the value is of another kind altogether. */
function mismatchesOfOne(value, type, where, options) {
  if (type.items) {
    if (!Array.isArray(value)) return null;
    return value.flatMap((item, index) => mismatches(item, type.items, `${where}[${index}]`, options));
  }
  if (!type.fields) return isScalar(value, type, options) ? [] : null;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return null;

  const missing = options.complete ? type.required.filter((name) => !(name in value)) : [];
  return [
    ...missing.map((name) => `${where}.${name} is missing`),
    ...Object.entries(value).flatMap(([name, field]) => {
      const fieldType = type.fields[name] ?? type.others;
      return fieldType
        ? mismatches(field, fieldType, `${where}.${name}`, options)
        : [`${where}.${name} does not exist`];
    }),
  ];
}

function isScalar(value, type, { fromText }) {
  if (typeof type === 'object') return value === type.literal;
  if (fromText && type === 'number') return /^\d+$/.test(value);
  if (fromText && type === 'boolean') return /^(true|false)$/.test(value);
  return type === 'unknown' || type === (value === null ? 'null' : typeof value);
}
