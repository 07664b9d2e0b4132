import type Docker from 'dockerode';
import { messageOf } from '../../../core/errors.ts';
import type { Log } from '../../../core/ports/log.ts';
import { askEngine, engineStatus, ensureImage } from '../../../support/docker-engine.ts';
import { DURABILITY_ARGS, type Launcher, startFailure } from './launcher.ts';
import { SERVER_PROGRAMS } from './programs.ts';

const PUBLIC_IMAGE = 'valkey/valkey:8-alpine';
const PORT = '6379/tcp';
const DATA_PATH = '/drover-data';

// The password goes into a file, because every user of the host can read a process's arguments.
const START_SCRIPT = `
server=$(${SERVER_PROGRAMS.map((name) => `command -v ${name}`).join(' || ')}) ||
  { echo 'The image has neither ${SERVER_PROGRAMS.join(' nor ')}.'; exit 1; }
echo "requirepass $PASSWORD" > /tmp/password.conf
exec "$server" /tmp/password.conf "$@"
`;

interface Options {
  docker: Docker;
  /** Of both the container and its volume. The engine refuses a second container of one name, which is the lock. */
  name: string;
  password: string;
  dir: string;
  env: NodeJS.ProcessEnv;
  log: Log;
}

/** Pulls the server's image unless it is present, and gives its name. */
export async function ensureServerImage(docker: Docker, env: NodeJS.ProcessEnv, log: Log): Promise<string> {
  const image = env.DROVER_REDIS_IMAGE || PUBLIC_IMAGE;
  await ensureImage(docker, image, (line) => log.info({}, line));
  return image;
}

/** Runs the server in a container, on a loopback port: sockets do not cross into Docker Desktop's virtual machine. */
export function containerLauncher({ docker, name, password, dir, env, log }: Options): Launcher {
  const container = docker.getContainer(name);
  let hasStarted = false;

  async function create(): Promise<void> {
    const Labels = { 'drover.redis': dir };
    const Image = await ensureServerImage(docker, env, log);
    await askEngine(docker.createVolume({ Name: name, Labels }));
    const creation = docker.createContainer({
      name,
      Image,
      Labels,
      User: 'root',
      Env: [`PASSWORD=${password}`],
      Entrypoint: ['sh', '-c', START_SCRIPT, 'sh'],
      Cmd: ['--dir', DATA_PATH, ...DURABILITY_ARGS],
      // This only makes the log plain text.
      Tty: true,
      ExposedPorts: { [PORT]: {} },
      HostConfig: {
        Binds: [`${name}:${DATA_PATH}`],
        PortBindings: { [PORT]: [{ HostIp: '127.0.0.1', HostPort: '' }] },
        CapDrop: ['ALL'],
        SecurityOpt: ['no-new-privileges'],
      },
    });
    await askEngine(creation).catch(ignoring(409));
  }

  async function readLog(): Promise<string> {
    return askEngine(container.logs({ stdout: true, stderr: true, tail: 50 })).then(String, messageOf);
  }

  /** The container goes, so that the next one is made from the image as it is then. The named volume stays. */
  async function fail(output: string): Promise<never> {
    await askEngine(container.remove({ v: true })).catch(ignoring(404, 409));
    throw startFailure('failed to start in its container', output);
  }

  return {
    async launch() {
      const found = await askEngine(container.inspect()).catch(ignoring(404));
      if (found?.State.Running) {
        const port = found.NetworkSettings.Ports[PORT]?.[0]?.HostPort;
        return port ? `redis://:${password}@127.0.0.1:${port}` : null;
      }
      if (hasStarted && found?.State.ExitCode) await fail(await readLog());
      if (!found) await create();
      try {
        await askEngine(container.start());
        hasStarted = true;
        log.info({ container: name }, 'Started a private Redis server');
      } catch (error) {
        // Another process is starting, creating or removing it.
        const status = engineStatus(error);
        if (status === undefined) throw error;
        if (![304, 404, 409].includes(status)) await fail(messageOf(error));
      }
      return null;
    },
    readLog,
    close: async () => {},
  };
}

function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!statuses.includes(engineStatus(error) ?? 0)) throw error;
  };
}
