import { expect, test } from 'vitest';
import { keysFor } from '../../../adapters/redis/keys.ts';
import { until } from '../../support/until.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld } from '../support/world.ts';

test('storm: two control processes share one back-off, and then each of eight writes lands once', async () => {
  const world = await createWorld({ site: linearAndGitHub });
  const { linear } = world;
  await Promise.all([world.start({ role: 'control' }), world.start({ role: 'control' })]);
  const issues = await Promise.all(Array.from({ length: 8 }, () => world.ready()));
  const eachHas = (read) => until(async () => (await Promise.all(issues.map(read))).every((all) => all.length > 0));
  await eachHas(world.statuses);

  const before = linear.requests.length;
  linear.rateLimit(4000);
  await until(() => world.redis.exists(keysFor('drover').ratePause('Linear')));
  // There is nothing to approve, so each command is owed an answer.
  await Promise.all(issues.map((issue) => world.api('POST', `/tasks/${issue}/commands`, { command: 'approve' })));
  await eachHas(world.notices);
  const landed = linear.requests.length;
  await until(() => linear.requests.length > landed + 5);

  const requests = linear.requests.slice(before);
  expect(requests.filter(({ refusedFor }) => refusedFor)).toMatchObject([{ type: 'query', refusedFor: 'limit' }]);
  expect(requests.filter(({ fields }) => fields.includes('commentCreate'))).toHaveLength(8);
  for (const issue of issues) expect(await world.notices(issue)).toHaveLength(1);
});
