import { executeSync, GraphQLError, getOperationAST } from 'graphql';
import { queryReader } from '../queries.ts';
import { complexityOf } from './complexity.ts';
import { invalidInput, linearError } from './errors.ts';
import { resolveField, rootOf } from './resolvers.ts';
import { schema } from './schema.ts';

const MOST_COMPLEX = 10_000;
const HOURLY_REQUESTS = 2500;
const HOUR_MS = 3_600_000;

const readQuery = queryReader(schema);

/** What a request's body asks for. `fields` are those at the top, such as `issues` or `commentCreate`. */
export function readRequest(body) {
  const { query, variables = {} } = JSON.parse(body);
  const { document } = readQuery(query);
  const { name, operation, selectionSet } = getOperationAST(document);
  const fields = selectionSet.selections.map((field) => field.name.value);
  return { document, summary: { operation: name?.value, type: operation, fields, variables } };
}

/** Linear's GraphQL endpoint, less the network: it turns a request into `{status, headers, body}`. */
export class Endpoint {
  /** Requests that break Linear's schema, or that need something which the double lacks. */
  faults = [];
  /** On the workspace's clock. */
  limitedUntil = 0;
  #workspace;
  #apiKey;
  #application;

  constructor(workspace, apiKey, application) {
    this.#workspace = workspace;
    this.#apiKey = apiKey;
    this.#application = application;
  }

  answer(authorization, document, variables) {
    if (authorization === `Bearer ${this.#apiKey}`) {
      return failure(400, [invalidInput('An API key takes no Bearer prefix.')]);
    }
    const isApp = this.#application.accepts(authorization);
    if (!isApp && authorization !== this.#apiKey) {
      const error = linearError('Authentication required', 'AUTHENTICATION_ERROR', 'authentication error');
      return { ...failure(401, [error]), refusedFor: 'token' };
    }
    const now = this.#workspace.now();
    if (now < this.limitedUntil) {
      const error = linearError('Rate limit exceeded', 'RATELIMITED', 'ratelimited', { statusCode: 429 });
      return { ...failure(400, [error]), headers: allowance(0, this.limitedUntil), refusedFor: 'limit' };
    }
    const viewer = isApp ? this.#workspace.app : this.#workspace.owner;
    return { ...this.#execute(document, variables, viewer), headers: allowance(HOURLY_REQUESTS - 1, now + HOUR_MS) };
  }

  #execute(document, variables, viewer) {
    const invalid = [...readQuery(document.loc.source.body).problems];
    if (invalid.length === 0 && complexityOf(document, variables) > MOST_COMPLEX) {
      invalid.push(new GraphQLError('Query too complex'));
    }
    const result =
      invalid.length > 0
        ? { errors: invalid }
        : executeSync({
            schema,
            document,
            variableValues: variables,
            rootValue: rootOf(this.#workspace, viewer),
            fieldResolver: resolveField,
          });
    // Only the errors that imitate Linear's have a code.
    const faults = (result.errors ?? []).filter((error) => error.extensions.code === undefined);
    this.faults.push(...faults.map((error) => error.message));
    return { status: 'data' in result ? 200 : 400, body: result };
  }
}

function failure(status, errors) {
  return { status, body: { errors } };
}

function allowance(remaining, reset) {
  return {
    'x-ratelimit-requests-limit': HOURLY_REQUESTS,
    'x-ratelimit-requests-remaining': remaining,
    'x-ratelimit-requests-reset': reset,
  };
}
