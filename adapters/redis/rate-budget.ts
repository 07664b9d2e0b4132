import type { Redis } from 'ioredis';
import { Outage } from '../../core/errors.ts';
import type { RateBudget } from '../../core/ports/rate-budget.ts';
import { utcMinute } from '../../core/text/format.ts';
import { keysFor } from './keys.ts';
import { runScript } from './script.ts';

const PAUSE = `if arg.time > tonumber(redis.call('GET', key.pause) or 0) then redis.call('SET', key.pause, arg.time) end`;

/** `service` is the name that people know it by. */
export function redisRateBudget(redis: Redis, prefix: string, service: string): RateBudget {
  const { ratePause, allowances } = keysFor(prefix);
  const pause = ratePause(service);
  return {
    async admit() {
      const retryAt = Number(await redis.get(pause));
      if (retryAt > Date.now())
        throw new Outage(service, `its rate limit holds until ${utcMinute(retryAt)}`, { retryAt });
    },
    async pauseUntil(time) {
      await runScript(redis, PAUSE, { key: { pause }, arg: { time: Math.ceil(time) } });
    },
    note(allowance) {
      const { resource, limit, remaining, resetsAt } = allowance;
      if (Number.isNaN(limit + remaining + new Date(resetsAt).getTime())) return;
      redis.hset(allowances, `${service} ${resource}`, JSON.stringify({ service, ...allowance })).catch(() => {});
    },
  };
}
