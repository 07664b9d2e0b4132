/** Tar streams for the engine. What is in them belongs to root, and anyone may read it. */

import { createReadStream } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Pack } from 'tar-stream';

export async function archiveFiles(files: Record<string, Buffer>): Promise<Readable> {
  const tar = (await import('tar-stream')).pack();
  for (const [name, content] of Object.entries(files)) tar.entry({ name, mode: 0o644 }, content);
  tar.finalize();
  return Readable.from(tar);
}

/** Links stay links. The stream fails if a file cannot be read. */
export async function archiveFolder(folder: string): Promise<Readable> {
  const tar = (await import('tar-stream')).pack();
  addEntries(tar, folder, '').then(
    () => tar.finalize(),
    (error) => tar.destroy(error),
  );
  return Readable.from(tar);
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
