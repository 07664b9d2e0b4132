import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Redis } from 'ioredis';
import type { Archive } from '../../core/ports/store.ts';
import type { Task } from '../../core/task/task.ts';
import { DROP_CHECKPOINT, type Keys, keysFor } from './keys.ts';
import { parseOrNull, runScript } from './script.ts';
import { releaseTrial } from './trial-store.ts';

const BATCH = 100;

const COMPRESS = `
if redis.call('EXISTS', key.journal) == 1 then redis.call('HSET', key.run, 'journal', blob) end
redis.call('DEL', key.journal)
redis.call('SREM', key.ended, arg.id)`;

const EXPIRE = `
local closedAt = tonumber(redis.call('ZSCORE', key.closed, arg.id))
if not closedAt or closedAt > arg.before then return end
for _, run in ipairs(arg.runs) do redis.call('UNLINK', key.runs .. run, key.journals .. run) end
${DROP_CHECKPOINT}
redis.call('UNLINK', key.files)
redis.call('ZREM', key.closed, arg.id)`;

/** The entries of a compressed journal, as the list held them. */
export async function decompress(journal: Buffer): Promise<string[]> {
  return (await promisify(gunzip)(journal)).toString().split('\n');
}

export class RedisArchive implements Archive {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, prefix: string) {
    this.#redis = redis;
    this.#keys = keysFor(prefix);
  }

  async compressEndedRuns(): Promise<void> {
    const [redis, keys] = [this.#redis, this.#keys];
    for (const id of await redis.srandmember(keys.ended, BATCH)) {
      const entries = await redis.lrange(keys.journal(id), 0, -1);
      const blob = await promisify(gzip)(entries.join('\n'));
      const key = { run: keys.run(id), journal: keys.journal(id), ended: keys.ended };
      await runScript(redis, COMPRESS, { key, arg: { id }, blob });
    }
  }

  async expireTasksClosedBefore(before: number): Promise<void> {
    const [redis, keys] = [this.#redis, this.#keys];
    for (const id of await redis.zrangebyscore(keys.closed, 0, before, 'LIMIT', 0, BATCH)) {
      const runs = parseOrNull<Task>(await redis.hget(keys.task(id), 'task'))?.runs ?? [];
      const { closed, kept } = keys;
      const key = {
        closed,
        kept,
        task: keys.task(id),
        packs: keys.packs(id),
        files: keys.files(id),
        runs: keys.run(''),
        journals: keys.journal(''),
      };
      await runScript(redis, EXPIRE, { key, arg: { id, before, runs } });
    }
    for (const id of await redis.zrangebyscore(keys.trials, 0, before, 'LIMIT', 0, BATCH)) {
      await releaseTrial(redis, keys, id);
    }
  }
}
