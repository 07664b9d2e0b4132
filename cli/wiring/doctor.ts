import { readSigningKey } from '../../adapters/git/signing.ts';
import { toolCallsByMessages } from '../../adapters/models/messages-call.ts';
import { openProvider } from '../../adapters/models/provider.ts';
import { postNotification } from '../../adapters/notify/webhook.ts';
import { RedisLeases } from '../../adapters/redis/leases.ts';
import { RedisMonitor } from '../../adapters/redis/monitor.ts';
import { redisRateBudget } from '../../adapters/redis/rate-budget.ts';
import { warnIfSlowToSync } from '../../adapters/redis/syncing.ts';
import type { Loaded } from '../../config/load.ts';
import type { RateBudget } from '../../core/ports/rate-budget.ts';
import type { Leases } from '../../core/ports/store.ts';
import { Examination, type Onlooker } from '../../services/onboarding/doctor/examination.ts';
import type { DoctorParts } from '../../services/onboarding/doctor/parts.ts';
import { startClock } from '../../support/clock.ts';
import { askEngine, ensureImage, findDockerEngine } from '../../support/docker-engine.ts';
import { routeFetch } from '../../support/outbound/fetch.ts';
import { outboundOf } from '../../support/outbound/outbound.ts';
import { redactor } from '../../support/redact.ts';
import { countTools } from '../../workers/agents/tools/mcp/count-tools.ts';
import { loginOf } from '../../workers/gateway/registries/login.ts';
import { openTrial } from '../../workers/run/trial.ts';
import { unlessAborted } from '../../workers/sandbox/unless-aborted.ts';
import { makeDataDir } from '../data-dir.ts';
import type { Closers } from './closers.ts';
import { settleColumns } from './columns.ts';
import { openRedis } from './redis.ts';
import { Remotes } from './remotes.ts';
import { SignIns } from './sign-ins.ts';
import { equip } from './worker.ts';

const ENGINE_TIMEOUT_MS = 15_000;

interface Shared {
  budgetOf(service: string): RateBudget;
  leases: Leases;
}

/** With Redis down there is nobody to share with, and all else can still be tried. */
const ALONE: Shared = {
  budgetOf: () => ({ admit: async () => {}, pauseUntil: async () => {}, note() {} }),
  leases: { hold: (_, work) => work(new AbortController().signal).then(() => true) },
};

export interface DoctorOptions {
  dataDir: string;
  env: NodeJS.ProcessEnv;
  onlooker: Onlooker;
  interrupted: AbortSignal;
}

/** Opens nothing by itself, and has no queue, so it can take no work. */
export async function wireDoctor(loaded: Loaded, options: DoctorOptions, closers: Closers) {
  const { dataDir, env } = options;
  const { secrets } = loaded;
  let shared = () => ALONE;
  const signIns = new SignIns((service) => shared().budgetOf(service));
  const outbound = outboundOf(env);
  await routeFetch(outbound);
  await makeDataDir(dataDir);
  const redact = redactor(() => [...secrets.values(), ...outbound.secrets, ...signIns.tokens()]);
  const exam = new Examination(options.onlooker, redact, options.interrupted);
  const { log } = exam;
  const ground = { secrets, signIns, dataDir, env, clock: startClock(), redact, log };
  const equipment = equip(ground, { hold: (name, work) => shared().leases.hold(name, work) });
  const remotes = new Remotes(signIns);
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
    forge({ forge }) {
      if (forge.kind === 'local') throw new Error('The local forge is not remote.');
      return remotes.forge(forge, secrets);
    },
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
    trial: (repo) => openTrial(equipment, settings, repo, log),
  };
  return { exam, parts, warnings: outbound.warnings };
}
