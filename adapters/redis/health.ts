import { setTimeout } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { Outage } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { redisRefusal } from '../../support/redis-refusal.ts';

const RETRY_MS = 500;

/** Repeats a write for as long as Redis refuses it. The client's listeners hear of each refusal. */
export async function untilAccepted<Result>(redis: Redis, write: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      const outage = redisRefusal(error);
      if (!outage) throw error;
      redis.emit('refused', outage);
      await setTimeout(RETRY_MS);
    }
  }
}

/** Knows whether Redis is in trouble, and logs each spell of it once. */
export class RedisHealth {
  readonly #redis: Redis;
  #refusal: { outage: Outage; ends: NodeJS.Timeout } | undefined;

  constructor(redis: Redis, log: Log) {
    this.#redis = redis;
    let isDown = false;
    redis.on('reconnecting', () => {
      if (!isDown) log.warn({}, this.outage()?.message ?? '');
      isDown = true;
    });
    redis.on('ready', () => {
      if (isDown) log.info({}, 'Redis is back.');
      isDown = false;
    });
    redis.on('refused', (outage: Outage) => {
      if (this.#refusal) {
        this.#refusal.ends.refresh();
        return;
      }
      log.error({}, outage.message);
      const end = () => {
        this.#refusal = undefined;
        log.info({}, 'Redis accepts writes again.');
      };
      this.#refusal = { outage, ends: globalThis.setTimeout(end, 4 * RETRY_MS).unref() };
    });
  }

  outage(): Outage | null {
    if (this.#redis.status !== 'ready') return new Outage('Redis', 'it does not answer. Work is paused until it does.');
    return this.#refusal?.outage ?? null;
  }
}
