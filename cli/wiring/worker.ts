import { join } from 'node:path';
import { readSigningKey } from '../../adapters/git/signing.ts';
import { openModel } from '../../adapters/models/openai-model.ts';
import { RedisLeases } from '../../adapters/redis/leases.ts';
import { openTracer } from '../../adapters/telemetry/otlp.ts';
import type { Model } from '../../core/ports/model.ts';
import type { Consumer } from '../../core/ports/queue.ts';
import type { Leases } from '../../core/ports/store.ts';
import type { ModelSettings, Secrets, Settings } from '../../core/settings.ts';
import { findDockerEngine, isEngineUp } from '../../support/docker-engine.ts';
import { startHousekeeping } from '../../workers/housekeeping.ts';
import type { Equipment } from '../../workers/run/run.ts';
import { startWorker, type WorkerParts } from '../../workers/run/worker.ts';
import { SupervisedSandboxes } from '../../workers/sandbox/sandboxes.ts';
import { agentFor } from './agents.ts';
import { type Base, type Ground, gitOf, mirrorOf } from './base.ts';
import { Memo } from './memo.ts';

/** Throws for a secret that every run needs. Other models' keys are asked for by the runs that use them. */
export async function vetWorker(
  { models, agent, sandbox, repos, delivery }: Settings,
  secrets: Secrets,
  { env, log, signIns }: Base,
) {
  for (const repo of repos) signIns.git(repo, secrets);
  if (delivery.signingKey) await readSigningKey(secrets.require(delivery.signingKey));
  for (const value of [
    models[agent.model]?.apiKey,
    ...[sandbox, ...sandbox.services].flatMap(({ env }) => Object.values(env)),
    ...sandbox.registries.map(({ token }) => token),
  ]) {
    if (value && typeof value !== 'string') secrets.require(value);
  }
  if (sandbox.kind === 'host') {
    log.warn({}, "sandbox.kind is host, which isolates nothing: the agent's commands run on this machine, as you.");
  }
  const outage = await engineOutage(sandbox, env);
  if (outage) log.warn({}, outage);
}

/** Throws if the engine's address is unusable. */
export async function engineOutage({ kind }: Settings['sandbox'], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (kind === 'host' || (await isEngineUp(await findDockerEngine(env)))) return undefined;
  return 'No Docker engine answers, so runs will wait for one. Start Docker, or set DOCKER_HOST.';
}

export function equip(ground: Ground, leases: Leases): Equipment {
  const { secrets, env, log, dataDir, clock, redact } = ground;
  const models = new Memo<Promise<Model>>();
  const model = (settings: ModelSettings) => {
    const apiKey = settings.apiKey && secrets.require(settings.apiKey);
    return models.get([settings, apiKey], () => openModel(settings, apiKey));
  };
  return {
    agent: (settings) => agentFor(settings, ground),
    sandboxes: new SupervisedSandboxes({ env, log, secrets, hostDir: join(dataDir, 'sandboxes') }),
    mirror: (repo) => mirrorOf(ground, repo),
    standalone: (files) => gitOf(ground).standalone(files),
    model,
    leases,
    secrets,
    redact,
    clock,
  };
}

export async function wireWorker(base: Base, queue: WorkerParts['queue'] = base.queue): Promise<Consumer> {
  const { workflow, log, clock, redact } = base;
  const equipment = equip(base, new RedisLeases(base.redis, base.prefix));
  const housekeeping = startHousekeeping({
    finders: [
      (cutoffs) => gitOf(base).leftovers(cutoffs),
      (cutoffs) => equipment.sandboxes.leftovers(workflow.current.settings.sandbox.kind, cutoffs),
    ],
    retentionMs: () => workflow.current.settings.retentionMs,
    clock,
    log,
  });
  const tracer = await openTracer(redact, log);
  const worker = startWorker({ equipment, store: base.runs, queue, tracer, log });
  return {
    async close() {
      housekeeping.close();
      await worker.close();
      await tracer?.close();
    },
  };
}
