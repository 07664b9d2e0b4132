import { readFileSync } from 'node:fs';
import { buildSchema, executeSync, getArgumentValues, getNamedType, getOperationAST } from 'graphql';
import { packageFile } from '../../../support/package-files.ts';
import { oncePerProcess } from '../../support/once-per-process.ts';
import { queryReader } from '../queries.ts';
import { rootOf } from './graphql-objects.ts';
import { Declined } from './graphql-replies.ts';
import { NEWER_NAMES } from './tracker-objects.ts';

const schema = oncePerProcess(import.meta.url, () => {
  const source = readFileSync(packageFile('node_modules/@octokit/graphql-schema/schema.graphql'), 'utf8');
  return buildSchema(source, { assumeValid: true, noLocation: true });
});

const readQuery = queryReader(schema);

/** Names and prices a GraphQL call, and gives the function that answers it. Throws for what GitHub's schema forbids. */
export function graphqlCall({ query, variables = {} }) {
  const { document, problems } = readQuery(query);
  if (problems.length > 0) throw problems[0];
  const operation = getOperationAST(document);
  const fetches = countFetches(document, variables, operation, schema.getRootType(operation.operation));

  const cost = Math.max(1, Math.round(fetches / 100));

  function answer(hub) {
    const unknown = hub.settings.isOld && NEWER_NAMES.find((name) => query.includes(name));
    if (unknown) throw new Error(`An old server has no ${unknown}`);
    const rootValue = { ...rootOf(hub), rateLimit: () => hub.limits.object(cost, Date.parse(hub.tracker.now())) };
    const { data, errors } = executeSync({ schema, document, rootValue, variableValues: variables, fieldResolver });
    const unexpected = errors?.find(({ originalError }) => !(originalError instanceof Declined));
    if (unexpected) throw unexpected;
    const declined = errors?.map(({ originalError: { type }, path, message }) => ({ type, path, message }));
    return { status: 200, body: { data: hub.settings.isOld ? withoutNewer(data) : data, errors: declined } };
  }

  return { route: 'POST /graphql', operation: operation.name?.value, resource: 'graphql', cost, answer };
}

/** Takes the newer names out of what introspection lists. */
function withoutNewer(data) {
  return JSON.parse(JSON.stringify(data), (key, value) =>
    key === 'fields' || key === 'enumValues' ? value.filter(({ name }) => !NEWER_NAMES.includes(name)) : value,
  );
}

function fieldResolver(source, args, _context, { fieldName, parentType }) {
  if (!(fieldName in source)) throw new Error(`The GitHub double has no ${parentType}.${fieldName}`);
  return typeof source[fieldName] === 'function' ? source[fieldName](args) : source[fieldName];
}

/** GitHub's measure of a query: how often each connection is fetched if every page above it is full. */
function countFetches(document, variables, node, type) {
  const counts = (node.selectionSet?.selections ?? []).map((selection) => {
    if (selection.kind !== 'Field') {
      const isSpread = selection.kind === 'FragmentSpread';
      const fragment = isSpread
        ? document.definitions.find(({ name }) => name?.value === selection.name.value)
        : selection;
      return countFetches(document, variables, fragment, schema.getType(fragment.typeCondition?.name.value) ?? type);
    }
    if (!selection.selectionSet || selection.name.value === '__type') return 0;
    const field = type.getFields()[selection.name.value];
    const below = countFetches(document, variables, selection, getNamedType(field.type));
    if (!getNamedType(field.type).name.endsWith('Connection')) return below;

    const { first, last } = getArgumentValues(field, selection, variables);
    const size = first ?? last;
    if (!(size >= 1 && size <= 100)) throw new Error(`${field.name} needs a first or last from 1 to 100`);
    return 1 + size * below;
  });
  return counts.reduce((sum, count) => sum + count, 0);
}
