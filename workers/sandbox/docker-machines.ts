import { pipeline } from 'node:stream';
import type Docker from 'dockerode';
import { Misconfiguration, messageOf, Outage, Refusal } from '../../core/errors.ts';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import type { SandboxRequest } from '../../core/ports/sandboxes.ts';
import { askEngine, engineStatus, findDockerEngine } from '../../support/docker-engine.ts';
import { attach, StdoutFilter } from './docker-attach.ts';
import { removeContainer } from './docker-containers.ts';
import { DockerImages, type SandboxImage } from './docker-images.ts';
import { dockerLeftovers, RUN_LABEL } from './docker-leftovers.ts';
import { DockerPrograms, PROGRAM_FOLDER } from './docker-programs.ts';
import { type Machine, type Machines, programVariables, StderrTail } from './machine.ts';
import { unlessAborted } from './unless-aborted.ts';

const DEFAULT_BASE_IMAGE = 'node:24-bookworm';
const MIN_MEMORY_MIB = 64;
/** Threads count too. */
const MAX_PROCESSES = 4_096;

// These are laid out by sandbox-images/Dockerfile.
const USER = '1000:1000';
const FOLDERS = { workspace: '/workspace', home: '/home/drover', tmp: '/tmp' };
const SUPERVISOR = [
  '/opt/drover/loader',
  '--library-path',
  '/opt/drover/lib',
  '/opt/drover/runtime',
  '/opt/drover/supervisor.mjs',
];
const NODE = '/opt/drover/bin/node';
/** What the engine gives a container whose image sets none. */
const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

interface Engine {
  docker: Docker;
  images: DockerImages;
  programs: DockerPrograms;
}

/** Runs each supervisor as the main process of a locked-down container. */
export class DockerMachines implements Machines {
  readonly #env: NodeJS.ProcessEnv;
  #engine: Engine | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  async start(request: SandboxRequest): Promise<Machine> {
    const { settings, program, onProgress, signal } = request;
    if (settings.memoryBytes < MIN_MEMORY_MIB * 2 ** 20) {
      throw new Misconfiguration('`sandbox.memory` is too small.', `Set it to at least ${MIN_MEMORY_MIB}m.`);
    }
    if (typeof settings.image === 'object' && settings.image !== null) {
      throw new Misconfiguration(
        'This version of Drover cannot build a Dockerfile.',
        'Set `sandbox.image` to an image.',
      );
    }
    const { docker, images, programs } = await this.#findEngine();
    try {
      const [image, holder, engine] = await unlessAborted(
        Promise.all([
          images.ensure(settings.image, onProgress),
          program && programs.ensure(program, onProgress),
          askEngine<{ NCPU: number }>(docker.info()),
        ]),
        signal,
      );
      await removeUnstarted(docker, request.runId);
      const container = await askEngine(docker.createContainer(containerOptions(request, image, holder, engine.NCPU)));
      const programEnv = program && programVariables(PROGRAM_FOLDER, NODE);
      return await startContainer(container, { PATH: DEFAULT_PATH, ...image.env, ...programEnv });
    } catch (error) {
      throw classify(error);
    }
  }

  async *leftovers(cutoffs: Cutoffs): AsyncGenerator<Leftover> {
    yield* dockerLeftovers((await this.#findEngine()).docker, cutoffs);
  }

  async #findEngine(): Promise<Engine> {
    if (this.#engine !== undefined) return this.#engine;
    const docker = await findDockerEngine(this.#env);
    // Another call may have got here first, and all must share one set of builds.
    this.#engine ??= {
      docker,
      images: new DockerImages(docker, this.#env.DROVER_BASE_IMAGE || DEFAULT_BASE_IMAGE),
      programs: new DockerPrograms(docker),
    };
    return this.#engine;
  }
}

function containerOptions(
  { settings, runId }: SandboxRequest,
  image: SandboxImage,
  programHolder: string | undefined,
  engineCpus: number,
): Docker.ContainerCreateOptions {
  return {
    Image: image.tag,
    Entrypoint: SUPERVISOR,
    User: USER,
    WorkingDir: '/',
    Healthcheck: { Test: ['NONE'] },
    Env: [
      // A name with no value unsets it. The image's NODE_OPTIONS and the like are for commands, not the supervisor.
      ...Object.keys(image.env).filter((name) => name !== 'PATH' && name !== 'TMPDIR'),
      // The supervisor makes its pipes here, in memory, so that commands still run when the disk is full.
      'TMPDIR=/dev/shm',
    ],
    Labels: { [RUN_LABEL]: runId },
    // The supervisor's input ends when the worker's one attachment does.
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      AutoRemove: true,
      Init: true,
      VolumesFrom: programHolder === undefined ? [] : [`${programHolder}:ro`],
      NetworkMode: 'none',
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      Memory: settings.memoryBytes,
      MemorySwap: settings.memoryBytes,
      NanoCpus: Math.round(Math.min(settings.cpus, engineCpus) * 1e9),
      PidsLimit: MAX_PROCESSES,
      // A log would hold every frame, and so every file and granted secret.
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}

async function startContainer(container: Docker.Container, env: Record<string, string>): Promise<Machine> {
  const stderr = new StderrTail();
  const stdout = new StdoutFilter(stderr);
  try {
    const socket = await askEngine(attach(container));
    // The link learns of a failure from `stdout`, which the pipeline destroys.
    pipeline(socket, stdout, () => {});
    await askEngine(container.start());
    return {
      fromSupervisor: stdout,
      toSupervisor: socket,
      stderr,
      ...FOLDERS,
      env,
      stop: () => removeContainer(container).finally(() => socket.destroy()),
    };
  } catch (error) {
    stdout.destroy();
    // The failure to start is the one to report.
    await removeContainer(container).catch(() => {});
    throw error;
  }
}

/** The engine removes a container when it exits, which one never does if its worker died before starting it. */
async function removeUnstarted(docker: Docker, runId: string): Promise<void> {
  const filters = { label: [`${RUN_LABEL}=${runId}`], status: ['created'] };
  for (const { Id } of await askEngine(docker.listContainers({ all: true, filters }))) {
    await removeContainer(docker.getContainer(Id));
  }
}

function classify(error: unknown): unknown {
  const status = engineStatus(error);
  if (status === undefined) return error;
  // 404 and 409: someone removed the image or the container between two of our calls. Past 500: a proxy spoke.
  if (status === 404 || status === 409 || status > 500) {
    return new Outage('The Docker engine', messageOf(error), { cause: error });
  }
  return new Refusal(
    'The Docker engine would not start the sandbox.',
    "Check the `sandbox` settings against the engine's answer.",
    { output: messageOf(error), cause: error },
  );
}
