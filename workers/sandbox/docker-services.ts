import { pipeline } from 'node:stream/promises';
import type Docker from 'dockerode';
import { messageOf, Refusal } from '../../core/errors.ts';
import { type Sandbox, SandboxLost } from '../../core/ports/sandbox.ts';
import type { SandboxRequest } from '../../core/ports/sandboxes.ts';
import type { Service } from '../../core/settings.ts';
import { duration } from '../../core/text/format.ts';
import { pause } from '../../support/backoff.ts';
import { askEngine, engineStatus } from '../../support/docker-engine.ts';
import { printable } from '../../support/terminal.ts';
import { attach, outputInto } from './docker-attach.ts';
import { isRunning, RUN_LABEL, removeContainer } from './docker-containers.ts';
import { StderrTail } from './machine.ts';
import type { Probe } from './service-health.ts';

const HEALTH_TIMEOUT_MS = 3 * 60_000;
const PROBE_MS = 200;
const LAST_WORDS_LENGTH = 300;

/** Entry points start as root to take over a data folder, and then become the service's own user. */
const CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETGID', 'SETUID', 'NET_BIND_SERVICE'];
/** Postgres runs parallel queries in shared memory, and the engine's 64 MiB is too little. It counts as memory used. */
const SHARED_MEMORY_BYTES = 256 * 2 ** 20;

export interface ServicePlan {
  service: Service;
  imageId: string;
  env: Record<string, string>;
  probe: Probe;
}

interface ServiceParts {
  docker: Docker;
  /** The sandbox's container. */
  beside: Docker.Container;
  plans: readonly ServicePlan[];
  limits: Docker.HostConfig;
  request: SandboxRequest;
}

/**
 * The containers beside one sandbox. They join its network, and so are on its localhost and nowhere else. They join its
 * processes too, so that the kernel ends them when the supervisor exits, with no worker there to see to it.
 */
export class DockerServices {
  readonly #parts: ServiceParts;
  readonly #containers: Docker.Container[] = [];
  readonly #death = new AbortController();

  constructor(parts: ServiceParts) {
    this.#parts = parts;
  }

  get isEmpty(): boolean {
    return this.#parts.plans.length === 0;
  }

  /** Aborts with a `SandboxLost` if a service stops after it was healthy. */
  get death(): AbortSignal {
    return this.#death.signal;
  }

  /** In order, since one may need another as it starts. */
  async start(sandbox: Sandbox): Promise<void> {
    for (const plan of this.#parts.plans) await this.#startOne(plan, sandbox);
  }

  async remove(): Promise<void> {
    await Promise.all(this.#containers.map(removeContainer));
  }

  async #startOne(plan: ServicePlan, sandbox: Sandbox): Promise<void> {
    const { docker, beside, request } = this.#parts;
    const { name } = plan.service;
    request.onProgress(`Starting the service ${name}.`);
    const container = await askEngine(docker.createContainer(this.#options(plan)));
    this.#containers.push(container);
    const output = new StderrTail();
    const stopped = pipeline(await askEngine(attach(container)), outputInto(output)).catch(() => {});
    const problem = await bringUp(container, () => plan.probe(container, sandbox), stopped);
    if (problem !== null) {
      // The sandbox may have been closed before it knew of this container.
      await removeContainer(container);
      request.signal.throwIfAborted();
      if (!(await isRunning(beside))) throw new SandboxLost('The sandbox stopped while its services started.');
      const lastWords = printable(`${output.text}\n${problem.detail}`).trim();
      const fix = `Correct \`sandbox.services.${name}\` in the workflow.`;
      throw new Refusal(`The service ${name} ${problem.what}.`, fix, { output: lastWords });
    }
    void stopped.then(() => {
      const lastWords = printable(output.text).slice(-LAST_WORDS_LENGTH).replace(/\s+/g, ' ');
      this.#death.abort(new SandboxLost(`The service ${name} stopped. Its last output: ${lastWords || 'none'}`));
    });
  }

  #options({ service, imageId, env }: ServicePlan): Docker.ContainerCreateOptions {
    const { beside, limits, request } = this.#parts;
    const shared = `container:${beside.id}`;
    return {
      Image: imageId,
      Cmd: service.command ?? undefined,
      Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
      // The engine's own checks come too seldom to start on, and would never stop.
      Healthcheck: { Test: ['NONE'] },
      Labels: { [RUN_LABEL]: request.runId, 'drover.service': service.name },
      HostConfig: {
        ...limits,
        NetworkMode: shared,
        PidMode: shared,
        CapAdd: CAPABILITIES,
        ShmSize: SHARED_MEMORY_BYTES,
      },
    };
  }
}

/** Null once the container is healthy, or else what went wrong. */
async function bringUp(container: Docker.Container, probe: () => Promise<string | null>, stopped: Promise<void>) {
  const refusal = (error: unknown) => (engineStatus(error) === undefined ? Promise.reject(error) : messageOf(error));
  const failure = await askEngine(container.start()).then(() => null, refusal);
  if (failure !== null) return { what: 'could not be started', detail: failure };

  const over = new AbortController();
  void stopped.then(() => over.abort());
  const deadline = Date.now() + HEALTH_TIMEOUT_MS;
  while (!over.signal.aborted) {
    const detail = await probe().catch(refusal);
    if (detail === null) return null;
    if (Date.now() > deadline) return { what: `was not healthy after ${duration(HEALTH_TIMEOUT_MS)}`, detail };
    await pause(PROBE_MS, over.signal);
  }
  return { what: 'stopped before it was healthy', detail: '' };
}
