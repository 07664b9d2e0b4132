import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { Leases } from '../../core/ports/store.ts';
import { type Keys, keysFor } from './keys.ts';
import { runScript } from './script.ts';

const TERM_MS = 6_000;

const ACQUIRE = `
redis.call('SET', key.lease, arg.token, 'PX', ${TERM_MS}, 'NX')
return redis.call('GET', key.lease) == arg.token`;
const RENEW = `return redis.call('GET', key.lease) == arg.token and redis.call('PEXPIRE', key.lease, ${TERM_MS})`;
const RELEASE = `if redis.call('GET', key.lease) == arg.token then redis.call('DEL', key.lease) end`;

export class RedisLeases implements Leases {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, prefix: string) {
    this.#redis = redis;
    this.#keys = keysFor(prefix);
  }

  async hold(name: string, work: (lost: AbortSignal) => Promise<void>): Promise<boolean> {
    const input = { key: { lease: this.#keys.lease(name) }, arg: { token: randomUUID() } };
    if (!(await runScript(this.#redis, ACQUIRE, input))) return false;

    const lost = new AbortController();
    const renewal = setInterval(async () => {
      const isRenewed = await runScript(this.#redis, RENEW, input).catch(() => false);
      if (!isRenewed) lost.abort();
    }, TERM_MS / 3);
    try {
      await work(lost.signal);
      return true;
    } finally {
      clearInterval(renewal);
      await runScript(this.#redis, RELEASE, input);
    }
  }
}
