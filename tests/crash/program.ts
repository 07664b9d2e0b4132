import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../support/package-files.ts';

/** As deep in the package as the built files are, so that it finds what ships with them. */
const BUNDLE = packageFile('node_modules/.cache/drover.mjs');

/** Puts the built program in one file. Most of a start goes on finding modules, and this test has hundreds of starts. */
export async function bundleProgram() {
  await build({
    entryPoints: [packageFile('dist/cli/main.js')],
    outfile: BUNDLE,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['dockerode'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
}

/** Runs that file with none of this machine's keys, and gives all that it prints to `onOutput`. */
export function runProgram(args, { cwd, env, onOutput }) {
  const child = spawn(process.execPath, [BUNDLE, ...args], {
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
