import type { Redis } from 'ioredis';
import type { Audits } from '../../core/ports/audits.ts';
import { keysFor } from './keys.ts';
import { parseOrNull } from './script.ts';

export function redisAudits(redis: Redis, prefix: string): Audits {
  const key = keysFor(prefix).audit;
  return {
    accepted: async () => parseOrNull(await redis.get(key)),
    accept: async (audit) => void (await redis.set(key, JSON.stringify(audit))),
  };
}
