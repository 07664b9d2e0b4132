/** Processes that share a folder cannot always see each other, so its time of change says whether it is in use. */
import { execFile } from 'node:child_process';
import { lstat, readdir, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const HEARTBEAT_MS = 1_000;
const SECOND_LOOK_MS = 3 * HEARTBEAT_MS;

/** Never throws. The folder need not exist. */
export async function markUsed(folder: string): Promise<void> {
  await utimes(folder, new Date(), new Date()).catch(() => {});
}

/** Keeps marking the folder until the returned function is called, or this process dies. */
export function keepInUse(folder: string): () => void {
  const heartbeat = setInterval(() => markUsed(folder), HEARTBEAT_MS).unref();
  return () => clearInterval(heartbeat);
}

/** The paths of the entries of `dir` whose names match. A folder that is not there has none. */
export async function entriesNamed(dir: string, name: RegExp): Promise<string[]> {
  const names = await readdir(dir).catch(unlessMissing);
  return (names ?? []).filter((each) => name.test(each)).map((each) => join(dir, each));
}

/** Those of `paths` that have not been used since `time`. Each is checked just before it is given. */
export async function* unusedSince(time: number, paths: readonly string[]): AsyncGenerator<string> {
  const isUnused = async (path: string) => ((await lstat(path).catch(unlessMissing))?.mtimeMs ?? time) < time;
  if (!(await Promise.all(paths.map(isUnused))).includes(true)) return;
  // On a machine that has just woken up, everything looks unused until the next heartbeat.
  await sleep(SECOND_LOOK_MS);
  for (const path of paths) {
    if (await isUnused(path)) yield path;
  }
}

export async function removeTree(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async () => {
    // Some tools, such as Go's module cache, make their folders read-only. If this fails, the next error says more.
    await promisify(execFile)('chmod', ['-R', 'u+rwX', path]).catch(() => {});
    await remove();
  });
}

export function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}
