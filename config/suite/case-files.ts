import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { EXECUTABLE_MODE, FILE_MODE, LINK_MODE, type PlainFile } from '../../core/ports/git.ts';
import { unlessMissing } from '../../support/folder-use.ts';
import type { Diagnostic } from '../diagnostics.ts';

/** What making or browsing a folder leaves in it. */
const LITTER = /^(\.git|\.DS_Store)$/i;
/** A case's files are held in memory, and travel to the workers. */
const MAX_MIB = 64;

const COPY_IT = 'Put a copy of what it points to in its place.';

/** Reads what lies beside a `CASE.md`. It follows no link, so a suite cannot bring in other files of this machine. */
export class CaseFiles {
  readonly diagnostics: Diagnostic[] = [];
  readonly #folder: string;
  #bytes = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** All that a sub-folder holds, at any depth and in a fixed order. Null if it is not there. */
  async tree(name: string): Promise<PlainFile[] | null> {
    const root = join(this.#folder, name);
    if (!(await this.#holds(root, 'folder'))) return null;
    const files: PlainFile[] = [];
    await this.#walk(root, '', files).catch((error) => this.#unreadable(root, error));
    return files;
  }

  /** A patch as git wrote it, whatever an editor or a checkout on Windows has added. */
  async patch(name: string): Promise<Uint8Array | null> {
    const path = join(this.#folder, name);
    if (!(await this.#holds(path, 'file'))) return null;
    // Latin-1 keeps every byte, and the files that a patch changes may be in any encoding.
    const text = await readFile(path, 'latin1').catch((error) => this.#unreadable(path, error));
    if (text === undefined) return null;
    const bare = text.replace(/^\xef\xbb\xbf/, '');
    return Buffer.from(/^.*\r\n/.test(bare) ? bare.replaceAll('\r\n', '\n') : bare, 'latin1');
  }

  async #holds(path: string, kind: 'file' | 'folder'): Promise<boolean> {
    const stats = await lstat(path).catch(unlessMissing);
    if (!stats) return false;
    if (kind === 'file' ? stats.isFile() : stats.isDirectory()) return true;
    this.#error(path, stats.isSymbolicLink() ? `This is a link. ${COPY_IT}` : `Expected a ${kind}. Rename this one.`);
    return false;
  }

  async #walk(root: string, folder: string, files: PlainFile[]): Promise<void> {
    for (const name of (await readdir(join(root, folder))).sort()) {
      if (LITTER.test(name) || this.#isOverfull()) continue;
      const path = posix.join(folder, name);
      const stats = await lstat(join(root, path));
      if (stats.isDirectory()) await this.#walk(root, path, files);
      else files.push(...((await this.#read(root, path, stats)) ?? []));
    }
  }

  async #read(root: string, path: string, stats: Stats): Promise<[PlainFile] | undefined> {
    const place = join(root, path);
    if (stats.isSymbolicLink()) {
      const target = await readlink(place);
      if (!leadsOut(path, target)) return [{ path, mode: LINK_MODE, content: Buffer.from(target) }];
      return this.#error(place, `This link leads out of the repository. ${COPY_IT}`);
    }
    if (!stats.isFile()) return this.#error(place, 'Git cannot hold a socket, a pipe or a device. Remove it.');
    this.#bytes += stats.size;
    if (this.#isOverfull()) {
      const fix = 'Remove what a build or an install left here, or keep the files in a repository that `repo` names.';
      return this.#error(root, `The case's files come to more than ${MAX_MIB} MiB. ${fix}`);
    }
    return [{ path, mode: stats.mode & 0o100 ? EXECUTABLE_MODE : FILE_MODE, content: await readFile(place) }];
  }

  #isOverfull(): boolean {
    return this.#bytes > MAX_MIB * 1024 ** 2;
  }

  #unreadable(path: string, error: unknown): undefined {
    return this.#error(path, `This cannot be read: ${messageOf(error)}`);
  }

  #error(file: string, message: string): undefined {
    this.diagnostics.push({ severity: 'error', file, line: null, key: null, message });
  }
}

/** Whether a link at this path of a repository points to something that the repository cannot hold. */
function leadsOut(path: string, target: string): boolean {
  return posix.isAbsolute(target) || /^\.\.(\/|$)/.test(posix.join(posix.dirname(path), target));
}
