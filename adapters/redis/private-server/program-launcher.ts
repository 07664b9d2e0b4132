import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type FileHandle, mkdtemp, open, readFile, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { Misconfiguration } from '../../../core/errors.ts';
import type { Log } from '../../../core/ports/log.ts';
import { DURABILITY_ARGS, type Launcher, startFailure } from './launcher.ts';
import { findProgram, installAdvice, SERVER_PROGRAMS } from './programs.ts';
import { tryLock } from './server-lock.ts';

const SOCKET = 'redis.sock';
/** The limit on macOS, which is a little lower than Linux's. */
const LONGEST_SOCKET_PATH = 103;

interface Options {
  dir: string;
  /** Tried first, since newer versions of Valkey and Redis cannot read each other's files. */
  preferred: string;
  env: NodeJS.ProcessEnv;
  log: Log;
}

/** Runs the server as a program on this machine, reached only through a socket in `dir`. */
export function programLauncher({ dir, preferred, env, log }: Options): Launcher {
  const logFile = join(dir, 'redis.log');
  const readLog = () => readFile(logFile, 'utf8').catch(() => '');
  let server: ChildProcess | undefined;
  let shortcut: string | undefined;

  async function start(lock: FileHandle): Promise<void> {
    const program = findProgram([preferred, ...SERVER_PROGRAMS], env);
    if (program === undefined) {
      throw new Misconfiguration(
        `The data in ${dir} needs ${preferred}, which is not on the PATH.`,
        `${installAdvice(env)}.`,
      );
    }
    const output = await open(logFile, 'w', 0o600);
    const args = ['--port', '0', '--unixsocket', SOCKET, '--unixsocketperm', '700', ...DURABILITY_ARGS];
    // In a session of its own, it is spared the terminal's Ctrl-C. It outlives Drover, so it gets none of its secrets.
    server = spawn(program, args, {
      cwd: dir,
      env: { PATH: env.PATH, LD_LIBRARY_PATH: env.LD_LIBRARY_PATH },
      detached: true,
      stdio: ['ignore', output.fd, output.fd, lock.fd],
    });
    server.unref();
    await once(server, 'spawn').finally(() => output.close());
    log.info({ program, dir }, 'Started a private Redis server');
  }

  /** The server binds a relative path, so only clients need a way round the limit: a link in a private folder. */
  async function address(): Promise<string> {
    const path = join(dir, SOCKET);
    // ioredis would read what follows a question mark as options.
    if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH && !path.includes('?')) return path;
    if (shortcut === undefined) {
      shortcut = await mkdtemp('/tmp/drover-redis-');
      await symlink(path, join(shortcut, SOCKET));
    }
    return join(shortcut, SOCKET);
  }

  return {
    async launch() {
      // After a clean exit it is started again: another process used it and shut it down before this one got in.
      if (server?.exitCode || server?.signalCode) throw startFailure('failed to start', await readLog());
      const lock = server?.exitCode === null ? null : await tryLock(dir);
      if (lock) await start(lock).finally(() => lock.close());
      return address();
    },
    readLog,
    async close() {
      if (shortcut) await rm(shortcut, { recursive: true, force: true });
    },
  };
}
