import { pipeline } from 'node:stream/promises';
import type Docker from 'dockerode';
import { Misconfiguration } from '../../core/errors.ts';
import type { Sandbox } from '../../core/ports/sandbox.ts';
import type { Service } from '../../core/settings.ts';
import { askEngine } from '../../support/docker-engine.ts';
import { outputInto } from './docker-attach.ts';
import { StderrTail } from './machine.ts';
import { listeningPorts } from './sockets.ts';

const TRY_TIMEOUT_MS = 30_000;

/** Null when the service is ready, or else what says that it is not. */
export type Probe = (container: Docker.Container, sandbox: Sandbox) => Promise<string | null>;

/** Its `health` command, or else its image's `HEALTHCHECK`, or else any port that its image exposes. */
export function probeFor({ name, health }: Service, { Config }: Docker.ImageInspectInfo): Probe {
  if (health !== null) return commandProbe(['/bin/sh', '-c', health]);

  const [form, ...words] = (Config as Docker.ContainerCreateOptions | undefined)?.Healthcheck?.Test ?? [];
  if (form === 'CMD') return commandProbe(words);
  if (form === 'CMD-SHELL') return commandProbe(['/bin/sh', '-c', ...words]);

  const ports = Object.keys(Config?.ExposedPorts ?? {}).filter((port) => !port.endsWith('/udp'));
  if (ports.length > 0) return portProbe(ports.map((port) => Number.parseInt(port, 10)));
  throw new Misconfiguration(
    `Drover cannot tell when the service ${name} is ready, since its image has no HEALTHCHECK and exposes no port.`,
    `Set \`sandbox.services.${name}.health\` to a command that succeeds once it is.`,
  );
}

function commandProbe(argv: string[]): Probe {
  return async (container) => {
    const exec = await askEngine(container.exec({ Cmd: argv, AttachStdout: true, AttachStderr: true }));
    const output = new StderrTail();
    const stream = await askEngine(exec.start({}));
    // A try that hangs or is cut off has no exit status, and so counts as failed.
    await pipeline(stream, outputInto(output), { signal: AbortSignal.timeout(TRY_TIMEOUT_MS) }).catch(() => {});
    const { ExitCode } = await askEngine(exec.inspect());
    if (ExitCode === 0) return null;
    return `Its health command ${ExitCode === null ? 'did not end' : `exited with status ${ExitCode}`}. ${output.text}`;
  };
}

function portProbe(ports: number[]): Probe {
  return async (_container, sandbox) =>
    (await listeningPorts(sandbox)).some((port) => ports.includes(port))
      ? null
      : `Nothing listens on port ${ports.join(' or ')}.`;
}
