import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFailed, onTestFinished } from 'vitest';
import { packageFile } from '../../../support/package-files.ts';
import { scratchDir } from '../../support/scratch.ts';

const INHERITED = [
  'PATH',
  'DOCKER_HOST',
  'DOCKER_CONTEXT',
  'DOCKER_CONFIG',
  'DOCKER_CERT_PATH',
  'DOCKER_TLS_VERIFY',
  'DROVER_BASE_IMAGE',
];

/** These processes end before compiling in the background could pay, and it takes a quarter of their processor time. */
export const SHORT_LIVED = ['--no-opt', '--liftoff-only', '--single-threaded-gc'];

/** Runs the built `drover` program with none of this machine's keys. It is killed when the test ends. */
export function spawnDrover(args, { cwd = scratchDir(), env = {}, wrapper = [], nodeFlags = SHORT_LIVED } = {}) {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  const [program, ...rest] = [...wrapper, process.execPath, ...nodeFlags, packageFile('dist/cli/main.js'), ...args];
  const child = spawn(program, rest, {
    cwd,
    env: { ...inherited, HOME: process.env.HOME, XDG_STATE_HOME: cwd, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const run = {
    child,
    stdout: '',
    stderr: '',
    /** Resolves with the exit status, or null if a signal ended it. */
    exited: once(child, 'close').then(([status]) => status),
    isRunning: () => child.exitCode === null && child.signalCode === null,
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return run.exited;
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      run[stream] += text;
    });
  }
  onTestFinished(() => run.stop('SIGKILL'));
  onTestFailed(() => console.log(`drover ${args.join(' ')}\n${run.stdout}${run.stderr}`));
  return run;
}

export async function resultOf(run) {
  return { status: await run.exited, stdout: run.stdout, stderr: run.stderr };
}

/** Runs a command to its end. */
export function drover(args, options) {
  return resultOf(spawnDrover(args, options));
}
