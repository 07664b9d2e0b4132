import { resolve } from 'node:path';
import { hostCheckouts } from '../../adapters/git/checkouts.ts';
import { BullQueue } from '../../adapters/redis/queue.ts';
import { redisRateBudget } from '../../adapters/redis/rate-budget.ts';
import { RedisRunStore } from '../../adapters/redis/run-store.ts';
import type { Loaded } from '../../config/load.ts';
import { watchWorkflow } from '../../config/watch.ts';
import type { Log } from '../../core/ports/log.ts';
import { startClock } from '../../support/clock.ts';
import { routeFetch } from '../../support/outbound/fetch.ts';
import { outboundOf } from '../../support/outbound/outbound.ts';
import { type Redact, redactor } from '../../support/redact.ts';
import { makeDataDir } from '../data-dir.ts';
import type { Base } from './base.ts';
import type { Closers } from './closers.ts';
import { awaitColumns } from './columns.ts';
import { openRedis } from './redis.ts';
import { SignIns } from './sign-ins.ts';
import { loadOrRefuse } from './workflow.ts';

export interface BaseOptions {
  file: string;
  dataDir: string;
  env: NodeJS.ProcessEnv;
  createLog(redact: Redact): Promise<Log>;
}

/** A changed workflow is taken only if none of `vetters` throws. */
export async function openBase(options: BaseOptions & { usesBoard?: boolean }, closers: Closers) {
  const { file, env } = options;
  const dataDir = resolve(options.dataDir);
  const { loaded, warnings } = await loadOrRefuse(file, { env });
  let { secrets } = loaded;
  const signIns = new SignIns((service) => redisRateBudget(redis, prefix, service));
  const outbound = outboundOf(env);
  await routeFetch(outbound);
  const redact = redactor(() => [...secrets.values(), ...outbound.secrets, ...signIns.tokens()]);
  const log = await options.createLog(redact);
  for (const warning of [...warnings, ...outbound.warnings]) log.warn({}, warning);

  await makeDataDir(dataDir);
  const { prefix } = loaded.workflow.settings.redis;
  const { redis, health } = await openRedis(loaded, { dataDir, env, log }, closers);
  const queue = closers.add(new BullQueue(redis, prefix, log));

  const vetters: ((next: Loaded) => Promise<void>)[] = [];
  const vet = async (next: Loaded) => void (await Promise.all(vetters.map((vetter) => vetter(next))));
  const settle = async (next: Loaded) => (options.usesBoard ? awaitColumns(next, signIns, log) : next);
  const watching = { env, checkouts: hostCheckouts, log, vet, settle };
  const workflow = closers.add(watchWorkflow(file, await settle(loaded), watching));
  secrets = workflow.secrets;
  const clock = startClock();
  const runs = new RedisRunStore(redis, prefix, clock);
  const base: Base = {
    workflow,
    secrets,
    signIns,
    redis,
    health,
    prefix,
    queue,
    runs,
    dataDir,
    env,
    clock,
    redact,
    log,
  };

  return { base, workflow, vetters };
}
