import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { Misconfiguration, messageOf } from '../../../core/errors.ts';
import type { Log } from '../../../core/ports/log.ts';
import { errorCode, type Launcher, startFailure } from './launcher.ts';
import { join, leave } from './membership.ts';
import { launcherFor } from './placement.ts';

/** Time spent loading data does not count. */
const START_TIMEOUT_S = 30;

export interface PrivateRedis {
  /** A socket's path or a `redis://` URL, for ioredis. A URL holds the password. */
  url: string;
  /** Shuts the server down unless another client is connected, so close your own connections first. Never throws. */
  release(): Promise<void>;
}

/** Finds or starts the data directory's own server, and resolves once it has loaded its data. */
export async function ensurePrivateRedis(options: {
  dataDir: string;
  env: NodeJS.ProcessEnv;
  log: Log;
}): Promise<PrivateRedis> {
  const { dataDir, env, log } = options;
  const dir = resolve(dataDir, 'redis');
  let launcher: Launcher | undefined;
  try {
    launcher = await launcherFor(dir, env, log);
    const { url, connection } = await waitToJoin(launcher);
    const { close } = launcher;
    const release = () =>
      leave(connection)
        .finally(close)
        .catch((error) => log.warn({ error: messageOf(error) }, 'The private Redis server was left running'));
    return { url, release };
  } catch (error) {
    await launcher?.close();
    if (errorCode(error) === undefined) throw error;
    throw new Misconfiguration(
      `Redis cannot be run in ${dir}: ${messageOf(error)}`,
      'Give a --data-dir that you can write to, on a local disk, or set REDIS_URL to a server of your own.',
      { cause: error },
    );
  }
}

async function waitToJoin(launcher: Launcher): Promise<{ url: string; connection: Redis }> {
  let deadline: number | undefined;
  for (;;) {
    const url = await launcher.launch();
    const outcome = url === null ? 'absent' : await join(url);
    if (url !== null && typeof outcome !== 'string') return { url, connection: outcome };
    // The clock starts after the first launch, which may have pulled an image.
    if (deadline === undefined || outcome === 'loading') deadline = performance.now() + START_TIMEOUT_S * 1000;
    if (performance.now() > deadline) {
      throw startFailure(`did not answer in ${START_TIMEOUT_S} seconds`, await launcher.readLog());
    }
    // Random, so that processes which began together stop colliding.
    await sleep(10 + Math.random() * 40);
  }
}
