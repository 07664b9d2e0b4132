import type { Redis } from 'ioredis';
import type { Log } from '../../core/ports/log.ts';

/** Hosted servers often refuse CONFIG, and then there is no telling. */
export async function warnIfSlowToSync(redis: Redis, log: Log): Promise<void> {
  const read = async (name: string) => ((await redis.config('GET', name).catch(() => [])) as string[])[1];
  const policy = (await read('appendonly')) === 'yes' ? await read('appendfsync') : undefined;
  if (policy === undefined || policy === 'always') return;
  log.warn({}, `If its machine fails, Redis may lose the last steps (appendfsync is ${policy}). Set it to always.`);
}
