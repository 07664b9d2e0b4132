import { RedisArchive } from '../../adapters/redis/archive.ts';
import { RedisLeases } from '../../adapters/redis/leases.ts';
import { RedisTaskStore } from '../../adapters/redis/task-store.ts';
import type { TaskStore } from '../../core/ports/store.ts';
import { createApi } from '../../services/api/api.ts';
import type { Listener } from '../../services/api/server.ts';
import { startPoller } from '../../services/poller/poller.ts';
import { startReconciler } from '../../services/reconciler/reconciler.ts';
import { startRetention } from '../../services/reconciler/retention.ts';
import { generatedToken } from '../data-dir.ts';
import type { Base } from './base.ts';
import type { Closers } from './closers.ts';
import { Adapters } from './outside.ts';

export interface Control {
  origin: string;
  token: string;
  /** The start-up link. It holds the token only if Drover generated that. */
  link: string;
  adapters: Adapters;
  tasks: TaskStore;
  /** Starts polling and reconciling, and answers requests from then on. */
  start(): Promise<void>;
}

/** Everything that can be wrong with the settings shows here, before any work starts. */
export async function prepareControl(base: Base, listener: Listener, closers: Closers): Promise<Control> {
  const { workflow, secrets, redis, prefix, clock } = base;
  const { settings } = workflow.current;
  const { server, tracker } = settings;
  const token = server.token ? secrets.require(server.token) : await generatedToken(base.dataDir);
  const adapters = new Adapters(base, listener.origin);
  await adapters.vet(settings, secrets);

  const tasks = new RedisTaskStore(redis, prefix, clock);
  const parts = { ...base, store: tasks, leases: new RedisLeases(redis, prefix), outside: adapters };
  const api = createApi({
    ...base,
    tasks,
    token,
    board: tracker.kind === 'local' ? adapters.builtInBoard : null,
    localForge: (repoUrl) => adapters.localForge(repoUrl),
    storeOutage: () => base.health.outage(),
  });
  return {
    origin: listener.origin,
    token,
    link: server.token ? listener.origin : `${listener.origin}/?token=${token}`,
    adapters,
    tasks,
    async start() {
      closers.add(await startReconciler(parts));
      closers.add(await startPoller(parts));
      closers.add(startRetention({ ...base, archive: new RedisArchive(redis, prefix) }));
      listener.serve(api);
    },
  };
}
