import { readSigningKey } from '../../adapters/git/signing.ts';
import { toolCallsByMessages } from '../../adapters/models/messages-call.ts';
import { openProvider } from '../../adapters/models/provider.ts';
import { postNotification } from '../../adapters/notify/webhook.ts';
import { RedisLeases } from '../../adapters/redis/leases.ts';
import { RedisMonitor } from '../../adapters/redis/monitor.ts';
import { redisRateBudget } from '../../adapters/redis/rate-budget.ts';
import { warnIfSlowToSync } from '../../adapters/redis/syncing.ts';
import type { Loaded } from '../../config/load.ts';
import type { DoctorParts } from '../../services/onboarding/doctor/parts.ts';
import { askEngine, ensureImage, findDockerEngine } from '../../support/docker-engine.ts';
import { countTools } from '../../workers/agents/tools/mcp/count-tools.ts';
import { loginOf } from '../../workers/gateway/registries/login.ts';
import { openDryRun } from '../../workers/run/dry-run.ts';
import { unlessAborted } from '../../workers/sandbox/unless-aborted.ts';
import { ALONE, type AloneOptions, wireAlone } from './alone.ts';
import type { Closers } from './closers.ts';
import { settleColumns } from './columns.ts';
import { openRedis } from './redis.ts';
import { Remotes } from './remotes.ts';

const ENGINE_TIMEOUT_MS = 15_000;

/** Opens nothing by itself. */
export async function wireDoctor(loaded: Loaded, options: AloneOptions, closers: Closers) {
  const { env } = options;
  const { secrets } = loaded;
  let shared = () => ALONE;
  const { exam, ground, equipment, warnings } = await wireAlone(secrets, options, () => shared());
  const { signIns, log } = ground;
  const remotes = new Remotes(signIns, equipment.mirror);
  // If the columns cannot be had, the check of the board says why.
  const settled = await settleColumns(loaded, signIns).catch((error: Error) => error);
  const { settings } = (settled instanceof Error ? loaded : settled).workflow;

  const parts: DoctorParts = {
    settings,
    secrets,
    async openStore() {
      const { prefix } = settings.redis;
      const { redis, health } = await openRedis(loaded, ground, closers);
      await warnIfSlowToSync(redis, log);
      const budgetOf = (service: string) => redisRateBudget(redis, prefix, service);
      shared = () => (health.outage() ? ALONE : { budgetOf, leases: new RedisLeases(redis, prefix) });
      return new RedisMonitor(redis, prefix);
    },
    board() {
      if (settled instanceof Error) throw settled;
      if (settings.tracker.kind === 'local') throw new Error('The built-in board is not remote.');
      return remotes.board(settings.tracker, secrets);
    },
    forge: (repo) => remotes.forge(repo, secrets),
    mirror: equipment.mirror,
    vetSigningKey: readSigningKey,
    async engine() {
      const docker = await findDockerEngine(env);
      const info = await askEngine<{ ServerVersion: string; MemTotal: number }>(docker.info(), ENGINE_TIMEOUT_MS);
      return { version: info.ServerVersion, memoryBytes: info.MemTotal };
    },
    async ensureImage(name, signal) {
      const docker = await findDockerEngine(env);
      await unlessAborted(
        ensureImage(docker, name, (line) => log.info({}, line)),
        signal,
      );
    },
    model: equipment.model,
    async toolCalls(model, request, signal) {
      if (model.api !== 'messages')
        return (await (await equipment.model(model)).complete(request, signal)).message.toolCalls;
      const provider = openProvider(model, model.apiKey && secrets.require(model.apiKey));
      return toolCallsByMessages(provider, model.name, request, signal);
    },
    countTools: (server, signal) => countTools(server, { secrets, signal }),
    registryHeaders: (registry) => ({ authorization: String(loginOf(registry, secrets).sign({}).authorization) }),
    notify: postNotification,
    dryRun: (repo) => openDryRun(equipment, settings, repo, log),
  };
  return { exam, parts, warnings };
}
