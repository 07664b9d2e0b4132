import { resolve } from 'node:path';
import { RedisMonitor } from '../../adapters/redis/monitor.ts';
import { BullQueue } from '../../adapters/redis/queue.ts';
import { redisRateBudget } from '../../adapters/redis/rate-budget.ts';
import { RedisRunStore } from '../../adapters/redis/run-store.ts';
import type { Loaded } from '../../config/load.ts';
import { watchWorkflow } from '../../config/watch.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import type { Workflow } from '../../core/settings.ts';
import { healthRoutes } from '../../services/api/health.ts';
import { listen } from '../../services/api/server.ts';
import { startHeartbeat } from '../../services/insight/heartbeat.ts';
import { startClock } from '../../support/clock.ts';
import { routeFetch } from '../../support/outbound/fetch.ts';
import { outboundOf } from '../../support/outbound/outbound.ts';
import { type Redact, redactor } from '../../support/redact.ts';
import { makeDataDir } from '../data-dir.ts';
import type { Base } from './base.ts';
import { Closers } from './closers.ts';
import { type Control, prepareControl } from './control.ts';
import { openRedis } from './redis.ts';
import { SignIns } from './sign-ins.ts';
import { vetWorker, wireWorker } from './worker.ts';
import { loadOrRefuse } from './workflow.ts';

export type Role = 'all' | 'control' | 'worker';

export interface ServiceOptions {
  file: string;
  dataDir: string;
  role: Role;
  host?: string;
  port: number | undefined;
  env: NodeJS.ProcessEnv;
  createLog(redact: Redact): Promise<Log>;
}

export interface Service {
  /** Null for a worker. */
  control: Control | null;
  queue: Queue;
  log: Log;
  close(): Promise<void>;
}

/** Starts Drover in this process. If that fails, whatever it had opened is closed again. */
export async function startService(options: ServiceOptions): Promise<Service> {
  const closers = new Closers();
  try {
    return await wire({ ...options, dataDir: resolve(options.dataDir) }, closers);
  } catch (error) {
    await closers.close();
    throw error;
  }
}

async function wire(options: ServiceOptions, closers: Closers): Promise<Service> {
  const { file, dataDir, role, port, env } = options;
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
  const workflow = closers.add(watchWorkflow(file, loaded, { env, log, vet }));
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

  if (await runs.isPaused()) log.warn({}, 'All runs are paused. Run `drover resume` to let them go on.');

  const { server } = workflow.current.settings;
  const listenOn = async (port: number) => closers.add(await listen(options.host ?? server.host, port));
  const control = role === 'worker' ? null : await prepareControl(base, await listenOn(port ?? server.port), closers);
  const probe = role === 'worker' && port !== undefined ? await listenOn(port) : null;
  if (control) vetters.push((next) => control.adapters.vet(next.workflow.settings, next.secrets));
  if (role !== 'control') {
    await vetWorker(workflow.current.settings, secrets, base);
    vetters.push((next) => vetWorker(next.workflow.settings, next.secrets, base));
  }

  const applyLimit = ({ settings }: Workflow) => queue.setRunLimit(settings.maxConcurrentAgents);
  await applyLimit(workflow.current);
  workflow.onChange((next) => applyLimit(next).catch((err) => log.error({ err }, 'The new limit was not applied.')));
  const monitor = new RedisMonitor(redis, prefix);
  closers.add(startHeartbeat({ monitor, isWorker: role !== 'control', workflow, redact, log }));
  await control?.start();
  if (role !== 'control') closers.add(await wireWorker(base));
  probe?.serve(healthRoutes(() => health.outage()));
  return { control, queue, log, close: () => closers.close() };
}
