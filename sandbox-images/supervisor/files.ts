import { createReadStream, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { FileReply, Reply } from '../../core/protocol/calls.ts';
import { explain } from './problems.ts';

export async function readFile(cwd: string, path: string, maxBytes: number): Promise<Reply<FileReply>> {
  const file = resolve(cwd, path);
  try {
    const stats = await fs.stat(file);
    if (!stats.isFile()) return notAFile(stats);
    if (stats.size > maxBytes) return problem(`it has ${stats.size} bytes, and the limit is ${maxBytes}`);
    // The size is only a hint: a file can grow, and those under /proc claim to be empty.
    const body: Buffer[] = await createReadStream(file, { end: maxBytes }).toArray();
    const length = body.reduce((sum, chunk) => sum + chunk.length, 0);
    return length > maxBytes ? problem(`it is over the limit of ${maxBytes} bytes`) : { head: { length }, body };
  } catch (error) {
    return problem(explain(error));
  }
}

/** Writes in place, so a file keeps its mode and a link keeps its target. */
export async function writeFile(cwd: string, path: string, content: AsyncIterable<Buffer>): Promise<Reply<FileReply>> {
  const file = resolve(cwd, path);
  try {
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats === undefined) await fs.mkdir(dirname(file), { recursive: true });
    else if (!stats.isFile()) return notAFile(stats);
    await fs.writeFile(file, content);
    return { head: { length: 0 }, body: [] };
  } catch (error) {
    return problem(explain(error));
  }
}

/** Opening a FIFO or reading a device can block for ever. */
function notAFile(stats: Stats): Reply<FileReply> {
  return problem(stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
}

function problem(text: string): Reply<FileReply> {
  return { head: { problem: text }, body: [] };
}
