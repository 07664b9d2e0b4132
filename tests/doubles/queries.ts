import { parse, validate } from 'graphql';

/** Parses and validates each query once, since a poller sends the same few all the time. */
export function queryReader(schema) {
  const known = new Map();
  return (query) => {
    if (!known.has(query)) {
      const document = parse(query);
      known.set(query, { document, problems: validate(schema, document) });
    }
    return known.get(query);
  };
}
