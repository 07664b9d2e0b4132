// These run after the build and ask Drover's own code, so that they cannot disagree with it.
import { createInterface } from 'node:readline';
import { importFile } from './project.mjs';
import { runStep } from './step.mjs';

export async function hasDockerEngine() {
  const { findDockerEngine, isEngineUp } = await importFile('dist/support/docker-engine.js');
  return findDockerEngine(process.env).then(isEngineUp, () => false);
}

export async function hasRedisProgram() {
  const { findProgram, SERVER_PROGRAMS } = await importFile('dist/adapters/redis/private-server/programs.js');
  return findProgram(SERVER_PROGRAMS, process.env) !== undefined;
}

/** Installs Redis with the system's package manager if that is allowed. Otherwise says how to, and exits. */
export async function offerRedis(need) {
  const { installCommand } = await importFile('dist/adapters/redis/private-server/programs.js');
  const command = installCommand(process.env);
  console.error(need);
  if (command === undefined) stop('Install Valkey or Redis, so that valkey-server or redis-server is on the PATH.');
  if (!(await mayInstall(command))) stop(`Install it, then run this again:\n\n  ${command}\n`);

  console.error(`Running: ${command}`);
  await runStep('Installing Redis', '/bin/sh', ['-c', command]);
  if (!(await hasRedisProgram())) stop('It is installed, but not on the PATH. Add its folder, then run this again.');
}

async function mayInstall(command) {
  if (process.env.CI === 'true') return true;
  if (!process.stdin.isTTY || !process.stderr.isTTY) return process.getuid?.() === 0;

  // The terminal keeps its own line editing, so Ctrl-C remains a signal.
  const lines = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(`Install it now with \`${command}\`? [y/N] `);
  const { value = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(value.trim());
}

function stop(message) {
  console.error(message);
  process.exit(2);
}
