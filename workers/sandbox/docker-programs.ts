import type Docker from 'dockerode';
import { messageOf, Outage, Refusal } from '../../core/errors.ts';
import type { AgentProgram } from '../../core/ports/agent.ts';
import { askEngine, engineStatus, hasImage } from '../../support/docker-engine.ts';
import { archiveFolder, upload } from './archives.ts';
import { BUILD_LABEL, createEmptyImage, REPOSITORY } from './docker-builds.ts';
import { inspectContainer, removeContainer } from './docker-containers.ts';
import { type OnProgress, SharedWork } from './shared-work.ts';

/** On a program's volume, and on the container that holds it. */
export const PROGRAM_LABEL = 'drover.program';
export const HOLDER_PREFIX = 'drover-program-';
export const PROGRAM_FOLDER = '/opt/drover/program';

const EMPTY_IMAGE = `${REPOSITORY}:empty`;
const COPY_TIMEOUT_MS = 20 * 60_000;

/**
 * Keeps each agent's program in a volume, which suits every image. The volume belongs to a container that never runs,
 * and that gets its name only once the copy is whole. The engine gives a name to one container at most, so neither a
 * kill nor a second worker can put part of a program to use.
 */
export class DockerPrograms {
  readonly #docker: Docker;
  readonly #copies = new SharedWork<void>();

  constructor(docker: Docker) {
    this.#docker = docker;
  }

  /** Returns the name of the container whose volume has the program. */
  async ensure(program: AgentProgram, onProgress: OnProgress): Promise<string> {
    const name = HOLDER_PREFIX + program.name.replace(/[^\w.-]/g, '_');
    await this.#copies.join(name, onProgress, async (tell) => {
      if (!(await this.#exists(name))) await this.#copy(program, name, tell);
    });
    return name;
  }

  async #exists(name: string): Promise<boolean> {
    return (await inspectContainer(this.#docker.getContainer(name))) !== null;
  }

  async #copy(program: AgentProgram, name: string, onProgress: OnProgress): Promise<void> {
    const { Arch } = await askEngine(this.#docker.version());
    const folder = await program.folder(onProgress, { os: 'linux', cpu: Arch === 'amd64' ? 'x64' : Arch });
    onProgress(`Copying ${program.name} to the Docker engine. This happens once.`);
    const holder = await this.#createHolder(program);
    try {
      await fill(holder, folder);
      await askEngine(holder.rename({ name }));
    } catch (error) {
      await removeContainer(holder);
      // Another worker may have finished first.
      if (!(await this.#exists(name))) throw error;
    }
  }

  async #createHolder({ name }: AgentProgram): Promise<Docker.Container> {
    if (!(await hasImage(this.#docker, EMPTY_IMAGE))) {
      await createEmptyImage(this.#docker, EMPTY_IMAGE, `${BUILD_LABEL}=empty`);
    }
    const Labels = { [PROGRAM_LABEL]: name };
    const volume = {
      Type: 'volume',
      Target: PROGRAM_FOLDER,
      VolumeOptions: { Labels },
    } as unknown as Docker.MountSettings;
    const HostConfig = { NetworkMode: 'none', Mounts: [volume] };
    return askEngine(this.#docker.createContainer({ Image: EMPTY_IMAGE, Cmd: ['never-run'], Labels, HostConfig }));
  }
}

async function fill(holder: Docker.Container, folder: string): Promise<void> {
  try {
    await upload(await archiveFolder(folder), (archive) =>
      askEngine(holder.putArchive(archive, { path: PROGRAM_FOLDER }), COPY_TIMEOUT_MS),
    );
  } catch (cause) {
    if (cause instanceof Outage || engineStatus(cause) !== undefined) throw cause;
    const fix = 'Remove that folder, so that it is installed again.';
    throw new Refusal(`The agent's program in ${folder} cannot be read.`, fix, { output: messageOf(cause), cause });
  }
}
