/** A snapshot holds a container's own files. These find what else setup may have made. */

import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { askEngine } from '../../support/docker-engine.ts';
import { PROGRAM_FOLDER } from './docker-programs.ts';
import { acceptedConnections } from './sockets.ts';
import type { SupervisedSandbox } from './supervised-sandbox.ts';

/** The engine's init, and the supervisor. */
const OWN_PROCESSES = 2;
/** A tool's helpers can outlive it by a moment. */
const LOOKS = 10;
const LOOK_MS = 200;

export async function leftRunning(container: Docker.Container): Promise<string | null> {
  for (let look = 1; look <= LOOKS; look++) {
    const { Processes } = await askEngine<{ Processes: unknown[] }>(container.top());
    if (Processes.length <= OWN_PROCESSES) return null;
    await sleep(LOOK_MS);
  }
  return 'it left a process running. To have it cached, start that in `hooks.after_create`';
}

export async function keptInVolumes(container: Docker.Container): Promise<string | null> {
  const volume = (await askEngine(container.inspect())).Mounts.find(
    ({ Destination }) => Destination !== PROGRAM_FOLDER,
  );
  return volume ? `the image declares ${volume.Destination} a volume, which no snapshot holds` : null;
}

/** A count that grows with each connection on the sandbox's localhost, other than those to the gateway. */
export async function localConnections(sandbox: SupervisedSandbox): Promise<number> {
  return (await acceptedConnections(sandbox)) - sandbox.relayedConnections;
}

export async function usedServices(sandbox: SupervisedSandbox, connectionsAtStart: number): Promise<string | null> {
  if ((await localConnections(sandbox)) === connectionsAtStart) return null;
  return 'it may have written to a service. To have it cached, do that in `hooks.after_create`';
}
