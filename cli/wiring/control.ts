import { RedisArchive } from '../../adapters/redis/archive.ts';
import { RedisLeases } from '../../adapters/redis/leases.ts';
import { RedisMonitor } from '../../adapters/redis/monitor.ts';
import { RedisTaskStore } from '../../adapters/redis/task-store.ts';
import type { TaskStore } from '../../core/ports/store.ts';
import type { RepoSettings, Secrets, Settings } from '../../core/settings.ts';
import { createApi, createWebhookApi } from '../../services/api/api.ts';
import { forwardingAdvice } from '../../services/api/forwarding.ts';
import { type Listener, listen } from '../../services/api/server.ts';
import { startHindsight } from '../../services/hindsight/hindsight.ts';
import { openViews } from '../../services/insight/views/views.ts';
import { startPoller } from '../../services/poller/poller.ts';
import { startReconciler } from '../../services/reconciler/reconciler.ts';
import { startRetention } from '../../services/reconciler/retention.ts';
import { packageFile } from '../../support/package-files.ts';
import { generatedToken } from '../data-dir.ts';
import { type Base, mirrorOf } from './base.ts';
import type { Closers } from './closers.ts';
import { Adapters } from './outside.ts';
import { webhookReceivers } from './webhooks.ts';

export interface Control {
  origin: string;
  token: string;
  /** The start-up link. It holds the token only if Drover generated that. */
  link: string;
  /** Over SSH, how to reach the link from the person's own machine. */
  forwarding: string | null;
  adapters: Adapters;
  tasks: TaskStore;
  /** Throws a `Refusal` for settings that it could not work with. */
  vet(settings: Settings, secrets: Secrets): Promise<void>;
  /** Starts polling and reconciling, and answers requests from then on. */
  start(): Promise<void>;
}

/** Everything that can be wrong with the settings shows here, before any work starts. */
export async function prepareControl(base: Base, listener: Listener, closers: Closers): Promise<Control> {
  const { workflow, secrets, redis, prefix, clock } = base;
  const { settings } = workflow.current;
  const { server, tracker } = settings;
  const token = server.token ? secrets.require(server.token) : await generatedToken(base.dataDir);
  const address = server.url ?? listener.origin;
  const adapters = new Adapters(base, address);
  const vet: Control['vet'] = async (settings, secrets) => {
    webhookReceivers(settings, secrets);
    await adapters.vet(settings, secrets);
  };
  const webhookListener =
    server.webhookPort === undefined
      ? null
      : closers.add(await listen(listener.host, server.webhookPort, 'server.webhook_port'));
  await vet(settings, secrets);

  const tasks = new RedisTaskStore(redis, prefix, clock);
  const parts = { ...base, store: tasks, leases: new RedisLeases(redis, prefix), outside: adapters };
  const viewParts = {
    ...base,
    settings: () => workflow.current.settings,
    tasks,
    monitor: new RedisMonitor(redis, prefix),
    board: tracker.kind === 'local' ? adapters.builtInBoard : null,
  };
  const webhookParts = {
    ...base,
    webhookReceiver: (kind: string) => webhookReceivers(workflow.current.settings, secrets).get(kind) ?? null,
    storeOutage: () => base.health.outage(),
  };
  const views = openViews(viewParts);
  const mirror = (repo: RepoSettings) => mirrorOf(base, repo);
  const api = createApi({
    ...viewParts,
    ...webhookParts,
    views,
    token,
    site: { host: listener.host, url: server.url },
    pageDir: packageFile('dist/web'),
    mirror,
    localForge: (repoUrl) => adapters.localForge(repoUrl),
  });
  return {
    origin: listener.origin,
    token,
    link: server.token ? address : `${address}/?token=${token}`,
    forwarding: forwardingAdvice(address, base.env),
    adapters,
    tasks,
    vet,
    async start() {
      closers.add(await startReconciler(parts));
      closers.add(await startPoller(parts));
      closers.add(startRetention({ ...base, archive: new RedisArchive(redis, prefix) }));
      closers.add(startHindsight({ ...parts, index: views.index, mirror }));
      listener.serve(api);
      webhookListener?.serve(createWebhookApi(webhookParts));
      if (webhookListener) base.log.info({}, `Webhooks are taken at ${webhookListener.origin}/webhooks/KIND.`);
    },
  };
}
