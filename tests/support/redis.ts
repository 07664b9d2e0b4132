import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { hasPrograms } from './programs.ts';
import { scratchDir } from './scratch.ts';
import { until } from './until.ts';

/** A real Redis server of the current test's own, and a client for it. */
export async function startRedis() {
  const program = ['valkey-server', 'redis-server'].find((name) => hasPrograms(name));
  const dir = scratchDir();
  const socket = join(dir, 'redis.sock');
  const server = spawn(program, ['--port', '0', '--unixsocket', socket, '--save', '', '--dir', dir], {
    stdio: 'ignore',
  });
  await until(() => existsSync(socket));
  // The socket exists a moment before it listens, and the client then tries again.
  const redis = new Redis(socket).on('error', () => {});
  onTestFinished(async () => {
    redis.disconnect();
    server.kill('SIGKILL');
    await once(server, 'exit');
  });
  return { url: socket, redis };
}
