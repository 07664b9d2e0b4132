import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { RedisLeases } from '../../adapters/redis/leases.ts';
import { RedisMonitor } from '../../adapters/redis/monitor.ts';
import { RedisTrialStore } from '../../adapters/redis/trial-store.ts';
import type { Loaded } from '../../config/load.ts';
import { Misconfiguration, Refusal } from '../../core/errors.ts';
import { entryFor, type Suite } from '../../core/eval/case.ts';
import { type Contender, contenderOf, parseVariant, VARIANT_FORMS } from '../../core/eval/variants.ts';
import type { Heartbeat } from '../../core/ports/monitor.ts';
import type { SecretRef, Secrets, Settings, Workflow } from '../../core/settings.ts';
import { OwnQueue } from '../../services/direct/own-queue.ts';
import type { EvaluationParts, Onlooker } from '../../services/evals/run/parts.ts';
import { findDockerEngine, isEngineUp } from '../../support/docker-engine.ts';
import { redactor } from '../../support/redact.ts';
import { Closers } from './closers.ts';
import { type BaseOptions, openBase } from './open-base.ts';
import { followRunLimit } from './run-limit.ts';
import { equip, vetWorker, wireWorker } from './worker.ts';
import { loadOrRefuse } from './workflow.ts';

/** The variants, and the workflow files that they come from. The command's own is `own`. */
export interface Field {
  contenders: Contender[];
  own: Loaded;
  files: Loaded[];
  warnings: string[];
}

/** With no variant given, the workflow as it stands is the only one. */
export async function loadField(ownFile: string, variants: string[], env: NodeJS.ProcessEnv): Promise<Field> {
  const choices = variants.length > 0 ? variants.map(parseVariant) : [{ file: null, labels: [] }];
  const own = (await loadOrRefuse(ownFile, { env })).loaded;
  const files = new Map([[resolve(ownFile), own]]);
  const [contenders, warnings]: [Contender[], string[]] = [[], []];
  for (const choice of choices) {
    const file = choice.file ?? ownFile;
    let loaded = files.get(resolve(file));
    if (!loaded) {
      if (!existsSync(file)) throw new Misconfiguration(`There is no workflow file ${file}.`, VARIANT_FORMS);
      const result = await loadOrRefuse(file, { env });
      loaded = result.loaded;
      warnings.push(...result.warnings);
      files.set(resolve(file), loaded);
    }
    const taken = contenders.map(({ variant }) => variant);
    contenders.push(contenderOf(choice, loaded.workflow, taken));
  }
  return { contenders, own, files: [...files.values()], warnings };
}

/** All that an evaluation needs: no board, no poller and no server. The store and the limit are the own workflow's. */
export async function wireEvaluation(
  options: BaseOptions & { field: Field; suite: Suite; onlooker: Onlooker },
  closers: Closers,
) {
  const { field, suite, onlooker, env } = options;
  const redactOthers = redactor(() => field.files.flatMap(({ secrets }) => secrets.values()));
  const createLog: BaseOptions['createLog'] = (redact) => options.createLog((text) => redactOthers(redact(text)));
  const opened = (await openBase({ ...options, createLog }, closers)).base;
  const base = { ...opened, redact: (text: string) => redactOthers(opened.redact(text)) };
  const { redis, prefix, clock, log } = base;
  await followRunLimit(base);

  const [leases, monitor] = [new RedisLeases(redis, prefix), new RedisMonitor(redis, prefix)];
  const workers = closers.add(new Closers());
  const queues = new Map<Workflow, OwnQueue>();
  for (const { workflow, secrets } of field.files) {
    const contenders = field.contenders.filter((each) => each.workflow === workflow);
    if (contenders.length === 0) continue;
    const settings = usedBy(suite, workflow.settings);
    for (const { agent } of contenders) await vetWorker({ ...settings, agent }, secrets, base);
    // Otherwise the service would send its own key of some name to this variant's provider.
    const hasKeys = hasSameSecrets(settings, secrets, field.own.secrets);
    const isFit = ({ canReplay }: Heartbeat) => hasKeys && canReplay === true;
    const queue = new OwnQueue({ shared: base.queue, isFit, monitor, leases, log });
    if (settings.sandbox.kind === 'docker' && !(await queue.usesService())) await requireDocker(env);
    workers.add(await wireWorker({ ...base, secrets }, queue));
    queues.set(workflow, queue);
  }

  const parts: EvaluationParts = {
    store: new RedisTrialStore(redis, prefix, clock),
    runs: base.runs,
    queueFor({ workflow }) {
      const queue = queues.get(workflow);
      if (!queue) throw new Error('The variant is not one of this evaluation.');
      return queue;
    },
    async width() {
      const limit = base.workflow.current.settings.maxConcurrentAgents;
      const isServiceUp = (await monitor.processes()).some(({ isWorker }) => isWorker);
      return isServiceUp ? Math.max(1, limit - 1) : limit;
    },
    closeWorkers: () => workers.close(),
    clock,
    onlooker,
  };
  return { parts, leases, model: equip(base, leases).model };
}

/** No trial signs a commit, or needs the key of a repository that the suite does not use. */
function usedBy({ cases }: Suite, settings: Settings): Settings {
  const repos = cases.flatMap(({ start }) => ('url' in start ? (entryFor(start.url, settings.repos) ?? []) : []));
  return { ...settings, repos: [...new Set(repos)], delivery: { ...settings.delivery, signingKey: null } };
}

function hasSameSecrets({ models, mcp, sandbox, repos }: Settings, ours: Secrets, theirs: Secrets): boolean {
  return secretsIn([models, mcp, sandbox, repos]).every((secret) => ours.find(secret) === theirs.find(secret));
}

function secretsIn(value: unknown): SecretRef[] {
  if (typeof value !== 'object' || value === null) return [];
  if ('ref' in value && typeof value.ref === 'string') return [{ ...value, ref: value.ref }];
  return Object.values(value).flatMap(secretsIn);
}

/** A task would wait for the engine, but here every trial would wait, and then fail. */
async function requireDocker(env: NodeJS.ProcessEnv): Promise<void> {
  if (await isEngineUp(await findDockerEngine(env))) return;
  throw new Refusal('No Docker engine answers, so no trial can run.', 'Start Docker, or set DOCKER_HOST.');
}
