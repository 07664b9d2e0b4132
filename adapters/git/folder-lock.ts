import { mkdir, rm, stat, utimes } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const HEARTBEAT_MS = 1000;
const ABANDONED_AFTER_MS = 10_000;
const RETRY_MS = 25;

/**
 * Takes turns with other processes on this machine. A lock whose holder has died, or is frozen, is taken over
 * after a few seconds, so this makes an overlap rare rather than impossible.
 */
export async function withFolderLock<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  while (!(await tryToTake(path))) {
    await sleep(RETRY_MS);
    signal?.throwIfAborted();
  }
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await rm(path, { recursive: true, force: true });
  }
}

async function tryToTake(path: string): Promise<boolean> {
  try {
    await mkdir(path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  const held = await stat(path).catch(() => null);
  if (held && Date.now() - held.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { recursive: true, force: true });
  return false;
}
