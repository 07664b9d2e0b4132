import { expect, onTestFinished, test, vi } from 'vitest';
import { redisRateBudget } from '../../../adapters/redis/rate-budget.ts';
import { Outage } from '../../../core/errors.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { startRedis } from '../../support/redis.ts';
import { boardOn, failureOf } from './drivers.ts';

const MINUTE = 60_000;

test('storm: ten minutes of rate limit cost two boards one request, and then eight writes land once', async () => {
  const { redis } = await startRedis();
  const linear = await startLinear();
  const boards = [0, 1].map(() => boardOn(linear, { rateBudget: redisRateBudget(redis, 'test', 'Linear') }));
  const ids = Array.from({ length: 8 }, () => linear.createIssue({ title: 'Owed' }).id);
  const write = (id, index) => boards[index % 2].ensureComment(id, 'notice', 'Hello');
  const start = Date.parse('2030-01-01T00:00:00Z');
  vi.useFakeTimers({ toFake: ['Date'], now: start });
  onTestFinished(() => vi.useRealTimers());

  linear.rateLimit(10 * MINUTE);
  await failureOf(write(ids[0], 0));
  for (let minute = 0; minute < 10; minute++) {
    vi.setSystemTime(start + minute * MINUTE);
    for (const error of await Promise.all(ids.map(write).map(failureOf))) {
      expect(error).toBeInstanceOf(Outage);
      expect(error.retryAt).toBe(start + 10 * MINUTE);
    }
  }
  expect(linear.requests).toMatchObject([{ refusedFor: 'limit' }]);

  vi.setSystemTime(start + 10 * MINUTE);
  await Promise.all(ids.map(write));
  expect(linear.requests).toHaveLength(1 + 8);
  expect(ids.map((id) => linear.issue(id).comments.length)).toEqual(Array(8).fill(1));
});
