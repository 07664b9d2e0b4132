import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, type FileHandle, open, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from './launcher.ts';

const SUFFIX = '.lock';

/**
 * Locks `dir` for as long as the returned file stays open in this process or in one that inherits it. Null when
 * someone else holds the lock or is taking it: try again after a random pause.
 *
 * Redis does not lock its files and Node has no `flock`, while a recorded process id misleads after a reboot. So a
 * claim is a named pipe held open for reading, which the kernel ends however its holders die. Each contender shows its
 * claim before looking for others, so two can never both miss each other.
 */
export async function tryLock(dir: string): Promise<FileHandle | null> {
  if ((await liveClaims(dir)).length > 0) return null;

  // The pipe gets its real name only once it is open, or a rival would clear it away as dead.
  const draft = join(dir, randomUUID());
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  await promisify(execFile)('mkfifo', ['-m', '600', draft], { env, timeout: 10_000 });
  const claim = await open(draft, constants.O_RDONLY | constants.O_NONBLOCK);
  await rename(draft, draft + SUFFIX);

  if ((await liveClaims(dir)).every((path) => path === draft + SUFFIX)) return claim;
  await claim.close();
  return null;
}

/** Also clears away the dead ones. */
async function liveClaims(dir: string): Promise<string[]> {
  const live: string[] = [];
  for (const name of await readdir(dir)) {
    if (!name.endsWith(SUFFIX)) continue;
    const path = join(dir, name);
    if (await hasReader(path)) live.push(path);
    else await rm(path, { force: true });
  }
  return live;
}

async function hasReader(path: string): Promise<boolean> {
  try {
    const pipe = await open(path, constants.O_WRONLY | constants.O_NONBLOCK);
    // A copy of the data directory may hold an ordinary file in a pipe's place.
    return (await pipe.stat().finally(() => pipe.close())).isFIFO();
  } catch (error) {
    if (errorCode(error) === 'ENXIO' || errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}
