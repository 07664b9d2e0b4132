import { GraphQLError } from 'graphql';

/** The request is valid for Linear, but uses something that this double does not have. It fails the test. */
export class Unimplemented extends Error {
  constructor(what) {
    super(`The Linear double does not implement ${what}`);
  }
}

export function allowOnly(given, names, where) {
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Unimplemented(`"${unknown}" in ${where}`);
}

export function linearError(message, code, type, more = {}) {
  return new GraphQLError(message, { extensions: { code, type, userError: true, ...more } });
}

export function invalidInput(message, userPresentableMessage = message) {
  return linearError(message, 'INPUT_ERROR', 'invalid input', { userPresentableMessage });
}

export function notFound(entity) {
  return invalidInput(`Entity not found: ${entity}`, `Could not find referenced ${entity}.`);
}

export function conflict(entity, id) {
  return invalidInput(`conflict on insert of ${entity}`, `Entity ${entity} with id ${id} already exists.`);
}
