import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { until } from '../support/until.ts';

const PERSISTENCE = ['--save', '', '--appendonly', 'yes', '--appendfsync', 'always'];

/** A Redis server that is set up as the docs ask, and comes back from its append-only file after a kill. */
export async function startPersistentRedis() {
  const program = ['valkey-server', 'redis-server'].find((name) => spawnSync(name, ['--version']).status === 0);
  const dir = scratchDir();
  const url = join(dir, 'redis.sock');
  let server = null;
  let exited = null;

  async function start() {
    let log = '';
    server = spawn(program, ['--port', '0', '--unixsocket', url, '--dir', dir, ...PERSISTENCE]);
    exited = once(server, 'exit');
    server.stdout.on('data', (text) => {
      log += text;
    });
    await until(() => /ready to accept connections/i.test(log) || server.exitCode !== null);
    if (server.exitCode !== null) throw new Error(`Redis did not start:\n${log}`);
  }

  async function kill() {
    server.kill('SIGKILL');
    await exited;
  }

  onTestFinished(kill);
  await start();
  return { url, start, kill };
}
