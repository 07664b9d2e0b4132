import { setTimeout } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { Misconfiguration } from '../../core/errors.ts';
import { untilAccepted } from './health.ts';
import { keysFor } from './keys.ts';
import { RedisLeases } from './leases.ts';
import { toFormat2 } from './migrations/to-2.ts';

/** Brings the data under a prefix from one format to the next. It must be safe to run again after a crash. */
export type Migration = (redis: Redis, prefix: string) => Promise<void>;

/**
 * The first takes format 1 to 2, and so on. Any change to what is stored, in any adapter, that the code does not
 * read both ways needs one. tests/e2e/reliability/formats/ holds a sample of each format that must keep opening.
 */
export const MIGRATIONS: readonly Migration[] = [toFormat2];

/** Leaves the data in the newest format, or refuses data that is newer still. One process migrates at a time. */
export async function ensureFormat(redis: Redis, prefix: string, migrations: readonly Migration[]): Promise<void> {
  const key = keysFor(prefix).format;
  const newest = migrations.length + 1;
  const read = async () => Number(await redis.get(key));
  if (!(await redis.exists(key))) await untilAccepted(redis, () => redis.setnx(key, newest));
  const migrate = async () => {
    for (const migration of migrations.slice((await read()) - 1)) {
      await migration(redis, prefix);
      await redis.set(key, migrations.indexOf(migration) + 2);
    }
  };
  while ((await read()) < newest) {
    if (!(await new RedisLeases(redis, prefix).hold('migration', migrate))) await setTimeout(200);
  }
  const found = await read();
  if (found === newest) return;
  throw new Misconfiguration(
    `The data under the Redis prefix "${prefix}" has format ${found}, and this version of Drover reads up to ${newest}.`,
    'Upgrade Drover, or choose another `redis.prefix`. Nothing was changed.',
  );
}
