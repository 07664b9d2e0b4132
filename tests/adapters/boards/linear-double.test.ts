import { LinearClient, LinearDocument } from '@linear/sdk';
import { OverlappingFieldsCanBeMergedRule, parse, specifiedRules, validate } from 'graphql';
import { expect, test } from 'vitest';
import { schema } from '../../doubles/linear/schema.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { failureOf } from './drivers.ts';

function ask(linear, query, apiKey = linear.apiKey) {
  return new LinearClient({ apiKey, apiUrl: linear.url }).client.rawRequest(query);
}

test("all of the SDK's own operations are valid against the generated schema", () => {
  // The SDK's operations reuse field names across the members of a union, which Linear allows.
  const rules = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);
  const operations = Object.entries(LinearDocument).filter(([name]) => name.endsWith('Document'));

  const problems = operations.flatMap(([name, text]) =>
    validate(schema, parse(String(text)), rules).map((error) => `${name}: ${error.message}`),
  );

  expect(operations.length).toBeGreaterThan(500);
  expect(problems).toEqual([]);
});

test.each([
  ['{ issues(filter: { state: { eq: "Todo" } }) { nodes { id } } }', 'Field "eq" is not defined'],
  ['{ issues(filter: { title: { eq: "One" } }) { nodes { id } } }', 'does not implement "title" in filter'],
  ['{ issues(before: "x") { nodes { id } } }', 'does not implement "before"'],
  ['{ viewer { avatarUrl } }', 'does not implement User.avatarUrl'],
  ['{ issues(first: 250) { nodes { labels { nodes { id } } } } }', 'too complex'],
])('%s is a fault, which would fail the test', async (query, message) => {
  const linear = await startLinear();
  await expect(ask(linear, query)).rejects.toThrow(message);
  expect(linear.takeFaults()).toEqual([expect.stringContaining(message)]);
});

test("errors come with Linear's statuses", async () => {
  const linear = await startLinear();
  const failure = (query, apiKey) => failureOf(ask(linear, query, apiKey));
  const viewer = '{ viewer { id } }';

  expect(await failure(viewer, 'wrong')).toMatchObject({ status: 401, type: 'AuthenticationError' });
  expect(await failure(viewer, `Bearer ${linear.apiKey}`)).toMatchObject({ status: 400, type: 'InvalidInput' });
  expect(await failure('{ issue(id: "ENG-9") { id } }')).toMatchObject({ status: 200, type: 'InvalidInput' });
  expect(await failure('{ issues(first: 251) { nodes { id } } }')).toMatchObject({ type: 'InvalidInput' });
  linear.rateLimit(60_000);
  expect(await failure(viewer)).toMatchObject({ status: 400, type: 'Ratelimited', requestsRemaining: 0 });
});
