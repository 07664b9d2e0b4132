import { Outage, Refusal } from '../../core/errors.ts';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import type { Log } from '../../core/ports/log.ts';
import { type Sandbox, SandboxLost } from '../../core/ports/sandbox.ts';
import type {
  CacheableSandbox,
  Environment,
  EnvironmentCache,
  Sandboxes,
  SandboxRequest,
} from '../../core/ports/sandboxes.ts';
import type { SandboxSettings, Secrets } from '../../core/settings.ts';
import { type Outbound, outboundOf } from '../../support/outbound/outbound.ts';
import { Gateway } from '../gateway/gateway.ts';
import { Registries } from '../gateway/registries/registries.ts';
import { nameOf } from './docker-images.ts';
import { DockerMachines } from './docker-machines.ts';
import { HostMachines } from './host-machines.ts';
import type { Machines } from './machine.ts';
import { SupervisedSandbox } from './supervised-sandbox.ts';
import { unlessAborted } from './unless-aborted.ts';

/** Checkpoints need `git add --pathspec-from-file`. */
const OLDEST_GIT_MINOR = 25;

export interface SandboxesOptions {
  /** Where the Docker engine and `DROVER_BASE_IMAGE` are looked up, and the host kind gets its `PATH`. */
  env: NodeJS.ProcessEnv;
  log: Log;
  /** Where host sandboxes make their folders. */
  hostDir: string;
  /** For the tokens of registries, which stay in the gateway, and the variables of services. */
  secrets: Secrets;
  outbound?: Outbound;
}

export class SupervisedSandboxes implements Sandboxes {
  readonly #log: Log;
  readonly #secrets: Secrets;
  readonly #outbound: Outbound;
  readonly #machines: Record<SandboxSettings['kind'], Machines>;

  constructor({ env, log, hostDir, secrets, outbound = outboundOf(env) }: SandboxesOptions) {
    this.#log = log;
    this.#secrets = secrets;
    this.#outbound = outbound;
    this.#machines = { docker: new DockerMachines(env, secrets), host: new HostMachines(env, hostDir) };
  }

  async open(request: SandboxRequest): Promise<CacheableSandbox> {
    request.signal.throwIfAborted();
    const gateway = new Gateway(this.#outbound, await Registries.open(request.settings.registries, this.#secrets));
    const machine = await this.#machines[request.settings.kind].start(request);
    const signal = machine.broken ? AbortSignal.any([request.signal, machine.broken]) : request.signal;
    const sandbox = new SupervisedSandbox(machine, this.#log.child({ run: request.runId }), signal, gateway);
    try {
      await sandbox.prepare(request.env);
      // A cached environment has had a clone made in it.
      if (!machine.isRestored) await requireGit(sandbox, request.settings);
      await machine.startServices?.(sandbox);
      const cacheAs = async (key: string, environment: Environment) =>
        machine.cacheAs
          ? unlessAborted(machine.cacheAs(sandbox, key, environment), signal)
          : 'it is not in a container';
      return Object.assign(sandbox, { cacheAs });
    } catch (error) {
      await sandbox.close();
      throw error instanceof SandboxLost && !machine.broken?.aborted ? failedStart(error, machine.stderr.text) : error;
    }
  }

  async cache(request: SandboxRequest, recipe: unknown): Promise<EnvironmentCache | null> {
    return this.#machines[request.settings.kind].cache?.(request, recipe) ?? null;
  }

  leftovers(kind: SandboxSettings['kind'], cutoffs: Cutoffs): AsyncIterable<Leftover> {
    return this.#machines[kind].leftovers(cutoffs);
  }
}

async function requireGit(sandbox: Sandbox, { kind, image }: SandboxRequest['settings']): Promise<void> {
  const command = { argv: ['git', '--version'], timeoutMs: 60_000, maxOutputBytes: 2_000, mergeOutput: true };
  const { exitCode, stdout } = await sandbox.exec(command);
  const output = Buffer.from(stdout.bytes).toString().trim();
  const [version = '', major, minor] = /(?<=git version )(\d+)\.(\d+)/.exec(output) ?? [];
  const isOld = Number(major) < 2 || (major === '2' && Number(minor) < OLDEST_GIT_MINOR);
  if (exitCode === 0 && !isOld) return;
  const has = isOld ? `has git ${version}, and Drover needs 2.${OLDEST_GIT_MINOR} or later` : 'has no working git';
  if (kind === 'host') throw new Refusal(`This machine ${has}.`, 'Install git on the PATH.', { output });
  throw new Refusal(
    `The image ${nameOf(image) ?? 'that sandboxes are based on'} ${has}.`,
    'Install git in that image, or set `sandbox.image` to one that has it.',
    { output },
  );
}

/** A supervisor that cannot run says why. One that goes in silence was stopped from outside, and the next may live. */
function failedStart(cause: SandboxLost, stderr: string): Error {
  if (stderr === '') return new Outage('The sandbox', 'it was stopped as it started', { cause });
  const fix = 'Correct what its output reports. In Docker, `sandbox.image` must suit the processor of the engine.';
  return new Refusal("The sandbox's supervisor could not start.", fix, { output: stderr, cause });
}
