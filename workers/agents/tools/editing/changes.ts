import { posix } from 'node:path';
import { FileError, type Sandbox } from '../../../../core/ports/sandbox.ts';
import { runScript } from '../script.ts';
import { asText, kindOf, readBytes } from '../text-file.ts';
import { applyHunks, type FilePatch } from './patch-format.ts';

const COPY_WITH_MODE = 'cp -p -- "$1" "$2"';
const REMOVE_ALL_OR_NONE = `
for file; do [ -w "\${file%/*}/" ] || { echo "The folder of $file is read-only." >&2; exit 1; }; done
rm -f -- "$@"`;

interface Write {
  content: string;
  /** Null for a new file. */
  original: Uint8Array | null;
  movedFrom: string | null;
}

/** All of a patch is worked out before any file is touched. Paths are absolute, so that a file has one name. */
export class Changes {
  readonly #sandbox: Sandbox;
  readonly #writes = new Map<string, Write>();
  readonly #removals = new Set<string>();

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  /** Returns a line for the result. */
  async add(patch: FilePatch): Promise<string> {
    const { path } = patch;
    if (patch.kind === 'Add') {
      await this.#put(path, patch.content);
      return `Wrote ${path}.`;
    }
    if (patch.kind === 'Delete') {
      if (!(await this.#exists(path))) throw new FileError(`${path} does not exist. Leave it out of the patch.`);
      if ((await kindOf(this.#sandbox, path)) === 'folder')
        throw new FileError(`${path} is a folder. Use \`bash\` for it.`);
      this.#remove(path);
      return `Deleted ${path}.`;
    }
    const key = this.#keyOf(path);
    if (this.#removals.has(key)) throw new FileError(`The patch updates ${path} after it has removed it. Do only one.`);
    const earlier = this.#writes.get(key);
    const content = applyHunks(
      earlier?.content ?? asText(await readBytes(this.#sandbox, path), path),
      patch.hunks,
      path,
    );
    const { moveTo } = patch;
    if (moveTo === null || this.#keyOf(moveTo) === key) {
      await this.#put(path, content);
      return `Updated ${path}.`;
    }
    if (await this.#exists(moveTo)) throw new FileError(`${moveTo} exists. Delete it first, or choose another name.`);
    if (earlier?.original === null || earlier?.movedFrom)
      throw new FileError(`The patch makes ${path} and then moves it. Give it its final name at once.`);
    await this.#put(moveTo, content, key);
    this.#remove(path);
    return `Moved ${path} to ${moveTo}.`;
  }

  get paths(): string[] {
    return [...this.#writes.keys(), ...this.#removals];
  }

  /** Removals come last, since only writes can be taken back. */
  async apply(): Promise<void> {
    const begun: [string, Write][] = [];
    try {
      for (const [path, write] of this.#writes) {
        begun.push([path, write]);
        await this.#write(path, write);
      }
      if (this.#removals.size > 0) await this.#run(REMOVE_ALL_OR_NONE, [...this.#removals]);
    } catch (error) {
      if (error instanceof FileError) for (const [path, { original }] of begun) await this.#restore(path, original);
      throw error;
    }
  }

  #keyOf(path: string): string {
    return posix.resolve(this.#sandbox.workspace, path);
  }

  async #exists(path: string): Promise<boolean> {
    const key = this.#keyOf(path);
    return this.#writes.has(key) || (!this.#removals.has(key) && (await kindOf(this.#sandbox, key)) !== 'missing');
  }

  async #put(path: string, content: string, movedFrom: string | null = null): Promise<void> {
    const key = this.#keyOf(path);
    const earlier = this.#writes.get(key);
    this.#removals.delete(key);
    if (earlier) earlier.content = content;
    else {
      const original = (await this.#exists(path)) ? await readBytes(this.#sandbox, path) : null;
      this.#writes.set(key, { content, original, movedFrom });
    }
  }

  #remove(path: string): void {
    const key = this.#keyOf(path);
    if (this.#writes.get(key)?.original !== null) this.#removals.add(key);
    this.#writes.delete(key);
  }

  async #write(path: string, { content, movedFrom }: Write): Promise<void> {
    if (movedFrom) {
      // This makes the folders.
      await this.#sandbox.writeFile(path, new Uint8Array());
      await this.#run(COPY_WITH_MODE, [movedFrom, path]);
    }
    await this.#sandbox.writeFile(path, Buffer.from(content));
  }

  /** The file whose write failed may refuse this too, and is then as it was. */
  async #restore(path: string, original: Uint8Array | null): Promise<void> {
    const undo = original ? this.#sandbox.writeFile(path, original) : this.#run(REMOVE_ALL_OR_NONE, [path]);
    await undo.catch((error) => (error instanceof FileError ? null : Promise.reject(error)));
  }

  async #run(script: string, paths: readonly string[]): Promise<void> {
    const { exitCode, stderr } = await runScript(this.#sandbox, script, paths);
    if (exitCode !== 0) throw new FileError(stderr);
  }
}
