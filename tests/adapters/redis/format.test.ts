import { expect, it } from 'vitest';
import { ensureFormat } from '../../../adapters/redis/format.ts';
import { startRedis } from '../../support/redis.ts';

const step = (name) => async (redis, prefix) => void (await redis.rpush(`${prefix}:steps`, name));

it('stamps a new prefix with the newest format, and migrates nothing', async () => {
  const { redis } = await startRedis();
  await ensureFormat(redis, 'test', [step('to 2')]);
  expect([await redis.get('test:format'), await redis.exists('test:steps')]).toEqual(['2', 0]);
});

it('migrates in order, once, however many processes start together, and goes on after a failure', async () => {
  const { redis } = await startRedis();
  await ensureFormat(redis, 'test', []);
  const crash = () => Promise.reject(new Error('crashed'));
  await expect(ensureFormat(redis, 'test', [step('to 2'), crash])).rejects.toThrow('crashed');

  const migrations = [step('to 2'), step('to 3'), step('to 4')];
  await Promise.all([1, 2, 3].map(() => ensureFormat(redis, 'test', migrations)));
  expect(await redis.lrange('test:steps', 0, -1)).toEqual(['to 2', 'to 3', 'to 4']);
  expect(await redis.get('test:format')).toBe('4');
});

it('refuses data from a newer version, and leaves it alone', async () => {
  const { redis } = await startRedis();
  await redis.set('test:format', 7);
  await expect(ensureFormat(redis, 'test', [step('to 2')])).rejects.toThrow(/"test" has format 7.*reads up to 2/);
  expect([await redis.keys('*'), await redis.get('test:format')]).toEqual([['test:format'], '7']);
});
