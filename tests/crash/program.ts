import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../support/package-files.ts';
import { SHORT_LIVED } from '../e2e/support/process.ts';

/** Runs the built program with none of this machine's keys, and gives all that it prints to `onOutput`. */
export function runProgram(args, { cwd, env, onOutput }) {
  const child = spawn(process.execPath, [...SHORT_LIVED, packageFile('dist/cli/main.js'), ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onOutput);
  const exited = once(child, 'exit');
  async function kill() {
    child.kill('SIGKILL');
    await exited;
  }
  onTestFinished(kill);
  return { kill, hasEnded: () => child.exitCode !== null || child.signalCode !== null };
}
