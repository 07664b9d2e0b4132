/** Tar streams for the engine. Each fails if what it is made from does. */

import { createReadStream } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Pack } from 'tar-stream';

/** Once bundled, a CommonJS package has only a default export. */
const tarStream = async () => (await import('tar-stream')).default;

async function archive(fill: (tar: Pack) => Promise<void>): Promise<Readable> {
  const tar = (await tarStream()).pack();
  // Nothing is read until the stream is, so that a failure always has a listener.
  async function* chunks() {
    fill(tar).then(
      () => tar.finalize(),
      (error) => tar.destroy(error),
    );
    yield* tar;
  }
  return Readable.from(chunks());
}

export function archiveFiles(files: Record<string, string>): Promise<Readable> {
  return archive(async (tar) => {
    for (const [name, content] of Object.entries(files)) tar.entry({ name, mode: 0o644 }, content);
  });
}

/** Everything comes to belong to root, and anyone may read it. Links stay links. */
export function archiveFolder(folder: string): Promise<Readable> {
  return archive((tar) => addEntries(tar, folder, ''));
}

async function addEntries(tar: Pack, root: string, folder: string): Promise<void> {
  for (const child of await readdir(join(root, folder))) {
    const name = posix.join(folder, child);
    const path = join(root, name);
    const stats = await lstat(path);
    if (stats.isSymbolicLink()) {
      tar.entry({ name, type: 'symlink', linkname: await readlink(path) });
    } else if (stats.isDirectory()) {
      tar.entry({ name, type: 'directory', mode: 0o755 });
      await addEntries(tar, root, name);
    } else if (stats.isFile()) {
      const mode = stats.mode & 0o100 ? 0o755 : 0o644;
      await pipeline(createReadStream(path), tar.entry({ name, size: stats.size, mode }));
    }
  }
}

export function filterArchive(
  source: AsyncIterable<Uint8Array>,
  isWanted: (path: string) => boolean,
): Promise<Readable> {
  return archive(async (tar) => {
    const entries = (await tarStream()).extract();
    const copy = async () => {
      for await (const entry of entries) {
        const { header } = entry;
        if (isWanted(header.name.replace(/\/$/, ''))) await pipeline(entry, tar.entry(header));
        else entry.resume();
      }
    };
    await Promise.all([pipeline(Readable.from(source), entries), copy()]);
  });
}

/** If the archive fails, throws that error, which the engine's client would pass off as one of the connection. */
export async function upload(body: Readable, send: (body: Readable) => Promise<unknown>): Promise<void> {
  try {
    await send(body);
  } catch (error) {
    throw body.errored ?? error;
  } finally {
    body.destroy();
  }
}
