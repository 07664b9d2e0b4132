import { Misconfiguration } from '../../../core/errors.ts';
import { type Mirror, type PlainFile, SUBMODULE_MODE } from '../../../core/ports/git.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import type { Recipe } from './parts.ts';
import { isDocument, TestFiles } from './test-files.ts';

/** Finished work, taken apart into what judges it and what is judged. */
export interface Change {
  base: string;
  /** The tests that it adds or changes, with their helpers and fixtures. */
  hidden: PlainFile[];
  /** The paths of those that are to be run. */
  tests: string[];
  /** All the rest, as a patch. */
  solution: Buffer;
  changesCode: boolean;
}

export async function takeApart(mirror: Mirror, base: string, head: string, recipe: Recipe): Promise<Change> {
  const testFiles = new TestFiles(recipe.testFiles);
  const changes = await mirror.changes(base, head);
  const kept = changes.flatMap(({ path, content }) =>
    content && content.mode !== SUBMODULE_MODE && testFiles.holds(path) ? { path, ...content } : [],
  );
  const hidden: PlainFile[] = [];
  const tests: string[] = [];
  for await (const [{ path, mode }, content] of mirror.read(kept)) {
    hidden.push({ path, mode, content });
    if (testFiles.runs(path, content.toString())) tests.push(path);
  }
  const solution = await mirror.patch(hidden.length > 0 ? await mirror.overlay(base, hidden) : base, head);
  const changesCode = changes.some(({ path }) => !testFiles.holds(path) && !isDocument(path));
  return { base, hidden, tests, solution, changesCode };
}

export function requireChecks({ test }: Recipe, repo: RepoSettings): void {
  if (test !== undefined || repo.checks.length > 0) return;
  throw new Misconfiguration(
    `The workflow has no checks for ${repo.url}, so nothing can tell whether a case is solved.`,
    'Give a command with --test, such as --test "npx vitest run {files}".',
  );
}

/** The lines that a patch adds and removes, by file, without their signs. */
export function linesOf(patch: Buffer): { path: string; added: string[]; removed: string[]; isNew: boolean }[] {
  const files = patch.toString().split(/^diff --git .*\n/m);
  return files.slice(1).map((file) => {
    const [header = '', ...hunks] = file.split(/^@@.*\n/m);
    const lines = hunks.flatMap((hunk) => hunk.split(/\r?\n/));
    const signed = (sign: string) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    const path = /^(?:\+\+\+ "?b|--- "?a)\/(.*?)"?\t?$/m.exec(header)?.[1] ?? '';
    return { path, added: signed('+'), removed: signed('-'), isNew: header.startsWith('new file') };
  });
}
