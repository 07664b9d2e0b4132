import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { byTitle, settles } from '../runs/support.ts';
import { ask, deliver, finish, together, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';

/** BullMQ's own keys and leases are made again by themselves. */
const PASSING = /^drover:(queue|lease):/;

async function commandFor(redis, key) {
  const type = await redis.type(key);
  if (type === 'string') return ['SET', key, await redis.getBuffer(key)];
  if (type === 'hash') return ['HSET', key, ...Object.entries(await redis.hgetallBuffer(key)).flat()];
  if (type === 'list') return ['RPUSH', key, ...(await redis.lrangeBuffer(key, 0, -1))];
  if (type === 'set') return ['SADD', key, ...(await redis.smembers(key))];
  const members = await redis.zrangebyscore(key, '-inf', '+inf');
  const scored = await Promise.all(members.map(async (member) => [String(await redis.zscore(key, member)), member]));
  return ['ZADD', key, ...scored.flat()];
}

/**
 * What this Drover stores for three issues: DRV-1 waits on a question with unpushed work, DRV-2 is in review, and DRV-3
 * is done. It has the commands that rebuild the store, a bundle of the repository, and what the API says.
 */
export async function takeSample() {
  const script = byTitle({
    Ask: [together(write('unpushed.txt', 'kept\n'), ask('Go on?'))],
    Review: [deliver],
    Merge: [together(write('merged.txt', 'a'), finish())],
  });
  const world = await startWorld({ script });
  const { redis, repository } = world;
  for (const [title, phase] of [
    ['Ask', 'waiting'],
    ['Review', 'review'],
    ['Merge', 'review'],
  ])
    await settles(world, await world.ready({ title }), phase);
  await world.move('DRV-3', 'Merging');
  await settles(world, 'DRV-3', 'done');
  await until(async () => (await redis.zcard('drover:due')) === 0);

  const replies = {};
  for (const issue of ['DRV-1', 'DRV-2', 'DRV-3']) {
    const { pull_request: _hasThePort, reason: _isProse, next_step: _isToo, ...task } = await world.task(issue);
    const events = `/runs/${task.runs[0].id}/events`;
    Object.assign(replies, { [`/tasks/${issue}`]: task, [events]: await world.api('GET', events) });
    replies[`/board/issues/${issue}`] = await world.api('GET', `/board/issues/${issue}`);
  }
  await world.process.stop();

  const written = (value) =>
    Buffer.from(String(value)).equals(Buffer.from(value))
      ? String(value).replaceAll(repository.path, '$REPOSITORY')
      : { base64: value.toString('base64') };
  const keys = (await redis.keys('*')).filter((key) => !PASSING.test(key)).sort();
  const commands = await Promise.all(keys.map(async (key) => (await commandFor(redis, key)).map(written)));
  const bundle = join(scratchDir(), 'sample.bundle');
  git(repository.path, 'bundle', 'create', bundle, '--branches');
  return { commands, bundle: readFileSync(bundle, 'base64'), replies };
}
