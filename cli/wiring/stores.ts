import { resolve } from 'node:path';
import { redisAudits } from '../../adapters/redis/audits.ts';
import { RedisRunStore } from '../../adapters/redis/run-store.ts';
import { RedisTaskStore } from '../../adapters/redis/task-store.ts';
import type { Audits } from '../../core/ports/audits.ts';
import type { Clock } from '../../core/ports/clock.ts';
import type { Log } from '../../core/ports/log.ts';
import type { RunStore, TaskStore } from '../../core/ports/store.ts';
import type { Settings } from '../../core/settings.ts';
import { startClock } from '../../support/clock.ts';
import { defaultDataDir, makeDataDir } from '../data-dir.ts';
import { Closers } from './closers.ts';
import { openRedis } from './redis.ts';
import { loadOrRefuse } from './workflow.ts';

/** The options that every command takes. */
export interface Place {
  workflow: string;
  dataDir?: string;
}

export interface Stores {
  settings: Settings;
  tasks: TaskStore;
  runs: RunStore;
  audits: Audits;
  clock: Clock;
}

/** The service warns of the same things where they matter, and a command's output is its answer alone. */
const QUIET: Log = { debug() {}, info() {}, warn() {}, error() {}, child: () => QUIET };

/** For a command that works on what is stored, whether or not the service runs. It needs no secret but Redis's. */
export async function withStores<Result>(place: Place, use: (stores: Stores) => Promise<Result>): Promise<Result> {
  const { env } = process;
  const { loaded } = await loadOrRefuse(place.workflow, { env, offline: true });
  const { settings } = loaded.workflow;
  const dataDir = resolve(place.dataDir ?? defaultDataDir(place.workflow, env));
  if (!settings.redis.url) await makeDataDir(dataDir);
  const closers = new Closers();
  try {
    const { redis } = await openRedis(loaded, { dataDir, env, log: QUIET }, closers);
    const [{ prefix }, clock] = [settings.redis, startClock()];
    const [tasks, runs] = [new RedisTaskStore(redis, prefix, clock), new RedisRunStore(redis, prefix, clock)];
    if (!(await tasks.boardCursor(settings.tracker.kind))) {
      const store = settings.redis.url ? `the Redis prefix "${prefix}"` : `the data directory ${dataDir}`;
      console.error(
        `warning: No Drover has used ${store}. If one is running, give this command the same workflow, variables and --data-dir.`,
      );
    }
    return await use({ settings, tasks, runs, audits: redisAudits(redis, prefix), clock });
  } finally {
    await closers.close();
  }
}
