/** What the containers of a run have in common, be they a sandbox or a service. */

import type Docker from 'dockerode';
import type { SandboxRequest } from '../../core/ports/sandboxes.ts';
import { askEngine, engineStatus } from '../../support/docker-engine.ts';

export const RUN_LABEL = 'drover.run';

/** Threads count too. */
const MAX_PROCESSES = 4_096;

export function confinement({ cpus, memoryBytes }: SandboxRequest['settings'], engineCpus: number): Docker.HostConfig {
  return {
    AutoRemove: true,
    CapDrop: ['ALL'],
    SecurityOpt: ['no-new-privileges'],
    Memory: memoryBytes,
    MemorySwap: memoryBytes,
    NanoCpus: Math.round(Math.min(cpus, engineCpus) * 1e9),
    PidsLimit: MAX_PROCESSES,
    // A sandbox's log would hold every frame, and so every file and granted secret.
    LogConfig: { Type: 'none', Config: {} },
  };
}

/** Null if there is no such container. */
export function inspectContainer(container: Docker.Container): Promise<Docker.ContainerInspectInfo | null> {
  return askEngine(container.inspect()).catch((error) => (engineStatus(error) === 404 ? null : Promise.reject(error)));
}

export async function isRunning(container: Docker.Container): Promise<boolean> {
  return (await inspectContainer(container))?.State.Running ?? false;
}

/** Resolves once the container and its anonymous volumes are gone, whoever removed them. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  try {
    await askEngine(container.remove({ force: true, v: true })).catch((error) => {
      // 409 means that the engine is already removing it.
      if (engineStatus(error) !== 409) throw error;
      return askEngine(container.wait({ condition: 'removed' }));
    });
  } catch (error) {
    if (engineStatus(error) !== 404) throw error;
  }
}

/** The engine removes a container when it exits, which one never does if its worker died before starting it. */
export async function removeUnstarted(docker: Docker, runId: string): Promise<void> {
  const filters = { label: [`${RUN_LABEL}=${runId}`], status: ['created'] };
  for (const { Id } of await askEngine(docker.listContainers({ all: true, filters }))) {
    await removeContainer(docker.getContainer(Id));
  }
}
