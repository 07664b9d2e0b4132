import { Redis } from 'ioredis';
import { Misconfiguration, messageOf, Refusal } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { keysFor } from './keys.ts';

const FORMAT = 1;
const RECONNECT_MS = 250;
const CONNECT_MS = 10_000;

/** Connects, or says why not. Once connected, commands wait out any outage and then go through. */
export async function connectRedis(url: string, prefix: string, log: Log): Promise<Redis> {
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
    connectTimeout: CONNECT_MS,
  });
  try {
    await firstConnection(redis);
    logOutages(redis, log);
    await checkFormat(redis, prefix);
    await warnIfForgetful(redis, log);
    return redis;
  } catch (error) {
    redis.disconnect();
    throw error;
  }
}

async function firstConnection(redis: Redis): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error('it does not answer')), CONNECT_MS);
      redis.on('error', reject);
      redis.connect().then(resolve, reject);
    });
  } catch (error) {
    const { path, host, port } = redis.options;
    throw new Refusal(
      `Redis at ${path ?? `${host}:${port}`} cannot be reached: ${messageOf(error)}.`,
      'Start it, or correct `redis.url` or REDIS_URL. With neither set, Drover runs a server of its own.',
    );
  } finally {
    clearTimeout(timer);
  }
}

function logOutages(redis: Redis, log: Log): void {
  let isDown = false;
  redis.on('reconnecting', () => {
    if (!isDown) log.warn({}, 'Redis is unavailable. Work is paused until it is back.');
    isDown = true;
  });
  redis.on('ready', () => {
    if (isDown) log.info({}, 'Redis is back.');
    isDown = false;
  });
}

async function checkFormat(redis: Redis, prefix: string): Promise<void> {
  const key = keysFor(prefix).format;
  await redis.setnx(key, FORMAT);
  const found = Number(await redis.get(key));
  if (found === FORMAT) return;
  throw new Misconfiguration(
    `The data under the Redis prefix "${prefix}" has format ${found}, and this version of Drover reads format ${FORMAT}.`,
    'Upgrade Drover, or choose another `redis.prefix`. Nothing was changed.',
  );
}

async function warnIfForgetful(redis: Redis, log: Log): Promise<void> {
  const info = await redis.info();
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  if (policy && policy !== 'noeviction') {
    log.warn({}, `Redis may evict Drover's data (maxmemory-policy is ${policy}). Set it to noeviction.`);
  }
  if (/^aof_enabled:0/m.test(info)) {
    log.warn({}, 'Redis loses recent work if it restarts. Set `appendonly yes` and `appendfsync always`.');
  }
}
