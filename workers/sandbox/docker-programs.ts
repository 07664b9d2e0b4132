import { once } from 'node:events';
import type Docker from 'dockerode';
import { messageOf, Refusal } from '../../core/errors.ts';
import type { AgentProgram } from '../../core/ports/agent.ts';
import { askEngine, engineStatus, followEngineJob, hasImage } from '../../support/docker-engine.ts';
import { archiveFiles, archiveFolder } from './archives.ts';
import { removeContainer } from './docker-containers.ts';
import { BUILD_LABEL, REPOSITORY } from './docker-images.ts';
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

  #exists(name: string): Promise<boolean> {
    return askEngine(this.#docker.getContainer(name).inspect()).then(
      () => true,
      (error) => (engineStatus(error) === 404 ? false : Promise.reject(error)),
    );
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
      const options = { repo: EMPTY_IMAGE, changes: `LABEL ${BUILD_LABEL}=empty` };
      await followEngineJob(this.#docker.importImage(await archiveFiles({}), options), () => {});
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
  const archive = await archiveFolder(folder);
  const upload = new AbortController();
  const unreadable = once(archive, 'error').then(([cause]) => {
    upload.abort();
    const fix = 'Remove that folder, so that it is installed again.';
    throw new Refusal(`The agent's program in ${folder} cannot be read.`, fix, { output: messageOf(cause), cause });
  });
  const options = { path: PROGRAM_FOLDER, abortSignal: upload.signal };
  await Promise.race([unreadable, askEngine(holder.putArchive(archive, options), COPY_TIMEOUT_MS)]);
}
