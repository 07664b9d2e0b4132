import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { Document } from 'yaml';
import { formatDiagnostic } from '../../../config/diagnostics.ts';
import { LAYOUT, loadCase } from '../../../config/suite/case.ts';
import { STARTER } from '../../../config/suite/load.ts';
import { Misconfiguration, messageOf } from '../../../core/errors.ts';
import type { EvalCase } from '../../../core/eval/case.ts';
import { EXECUTABLE_MODE, LINK_MODE, type PlainFile } from '../../../core/ports/git.ts';
import { entriesNamed } from '../../../support/folder-use.ts';
import type { Change } from './change.ts';
import type { Defect } from './validation.ts';

/** Like any folder whose name starts with `_`, a draft is no part of the suite. */
const DRAFT = '_draft-';

export interface NewCase {
  /** A comment at the top. */
  origin: string;
  url: string;
  /** The rest of the front matter, as it is written. */
  keys: Record<string, unknown>;
  instruction: string;
  change: Change;
}

/** A case as the loader reads it back. It is in the suite only once it is kept. */
export interface Draft {
  evalCase: EvalCase;
  /** Returns false, and leaves all as it is, if something has that name. */
  keepAs(name: string): Promise<boolean>;
}

/** A suite that cases are added to. Nothing in it is ever changed or replaced. */
export class SuiteFolder {
  readonly #path: string;

  constructor(path: string) {
    if (path === STARTER || existsSync(join(path, LAYOUT.text))) {
      const what = path === STARTER ? 'the suite that ships with Drover' : "one case's folder";
      throw new Misconfiguration(`${path} is ${what}.`, 'Give --suite a folder for cases of your own.');
    }
    this.#path = path;
  }

  pathOf(name: string): string {
    return join(this.#path, name);
  }

  has(name: string): boolean {
    return existsSync(this.pathOf(name));
  }

  /** The folder of a case that has this start and this solution, whatever people have named it or made of the rest. */
  async twinOf({ base, solution }: Change): Promise<string | null> {
    const read = (folder: string, name: string) => readFile(join(folder, name)).catch(() => null);
    for (const folder of await entriesNamed(this.#path, new RegExp(`^(?!${DRAFT})`)).catch(this.#refuse)) {
      const startsThere = (await read(folder, LAYOUT.text))?.includes(base);
      if (startsThere && (await read(folder, LAYOUT.solution))?.equals(solution)) return basename(folder);
    }
    return null;
  }

  /** Lends the case in a folder of its own, so that what is tried is what is on the disk. */
  async withDraft<Result>(id: string, made: NewCase, use: (draft: Draft) => Promise<Result>): Promise<Result | Defect> {
    const folder = this.pathOf(`${DRAFT}${randomUUID()}`);
    await mkdir(folder, { recursive: true }).catch(this.#refuse);
    try {
      await writeFile(join(folder, LAYOUT.text), this.#textOf(made));
      await writeFile(join(folder, LAYOUT.solution), made.change.solution);
      const obstacle = await writeTree(join(folder, LAYOUT.hidden), made.change.hidden).catch(messageOf);
      const { evalCase, diagnostics } = await loadCase(folder);
      if (obstacle || !evalCase) {
        const output = obstacle || diagnostics.map(formatDiagnostic).join('\n');
        return { reason: 'unusable_files', output: output.replaceAll(folder, id) };
      }
      return await use({ evalCase: { ...evalCase, id }, keepAs: (name) => this.#keep(folder, name) });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** A rename cannot replace a folder that holds anything, so another process's case is safe too. */
  async #keep(draft: string, name: string): Promise<boolean> {
    const orTaken = (error: unknown) => (this.has(name) ? false : Promise.reject(error));
    return rename(draft, this.pathOf(name)).then(() => true, orTaken);
  }

  #textOf({ origin, url, keys, instruction, change }: NewCase): string {
    // A suite that is kept inside its repository then works in every clone.
    const isInside = isAbsolute(url) && !relative(url, resolve(this.#path)).startsWith('..');
    const repo = isInside ? relative(resolve(this.#path, 'case'), url) : url;
    const document = new Document({ repo, commit: change.base, ...keys });
    document.commentBefore = ` ${origin}`;
    return `---\n${document.toString({ lineWidth: 0 })}---\n${instruction}\n`;
  }

  readonly #refuse = (error: unknown): never => {
    throw new Misconfiguration(`${this.#path} cannot hold cases: ${messageOf(error)}.`, 'Give --suite another folder.');
  };
}

/** The paths are a repository's, so they are not trusted. Folders come first, so that no link can stand in for one. */
async function writeTree(root: string, files: readonly PlainFile[]): Promise<void> {
  for (const { path } of files) {
    if (/(^|[/\\])(\.\.|\.git)([/\\]|$)/i.test(path)) throw new Error(`Git would not check out ${path}.`);
    await mkdir(dirname(join(root, path)), { recursive: true });
  }
  for (const { path, mode, content } of files) {
    if (mode === LINK_MODE) await symlink(Buffer.from(content), join(root, path));
    else await writeFile(join(root, path), content, { flag: 'wx', mode: mode === EXECUTABLE_MODE ? 0o777 : 0o666 });
  }
}
