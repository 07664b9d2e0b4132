import { RedisMonitor } from '../../adapters/redis/monitor.ts';
import { messageOf } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import { healthRoutes } from '../../services/api/health.ts';
import { listen } from '../../services/api/server.ts';
import { startHeartbeat } from '../../services/insight/heartbeat.ts';
import { Closers } from './closers.ts';
import { type Control, prepareControl } from './control.ts';
import { type BaseOptions, openBase } from './open-base.ts';
import { followRunLimit } from './run-limit.ts';
import { engineOutage, vetWorker, wireWorker } from './worker.ts';

export type Role = 'all' | 'control' | 'worker';

export interface ServiceOptions extends BaseOptions {
  role: Role;
  host?: string;
  port: number | undefined;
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
    return await wire(options, closers);
  } catch (error) {
    await closers.close();
    throw error;
  }
}

async function wire(options: ServiceOptions, closers: Closers): Promise<Service> {
  const { role, port } = options;
  const { base, workflow, vetters } = await openBase({ ...options, usesBoard: role !== 'worker' }, closers);
  const { redis, prefix, health, queue, runs, secrets, redact, log } = base;
  if (await runs.isPaused()) log.warn({}, 'All runs are paused. Run `drover resume` to let them go on.');

  const { server } = workflow.current.settings;
  const listenOn = async (port: number) => closers.add(await listen(options.host ?? server.host, port));
  const control = role === 'worker' ? null : await prepareControl(base, await listenOn(port ?? server.port), closers);
  const probe = role === 'worker' && port !== undefined ? await listenOn(port) : null;
  if (control) vetters.push((next) => control.vet(next.workflow.settings, next.secrets));
  if (role !== 'control') {
    await vetWorker(workflow.current.settings, secrets, base);
    vetters.push((next) => vetWorker(next.workflow.settings, next.secrets, base));
  }

  await followRunLimit(base);
  const monitor = new RedisMonitor(redis, prefix);
  const isWorker = role !== 'control';
  const findOutage = async () =>
    isWorker ? engineOutage(workflow.current.settings.sandbox, base.env).catch(messageOf) : undefined;
  closers.add(startHeartbeat({ monitor, isWorker, workflow, findOutage, redact, log }));
  await control?.start();
  if (isWorker) closers.add(await wireWorker(base));
  probe?.serve(healthRoutes(() => health.outage()));
  return { control, queue, log, close: () => closers.close() };
}
