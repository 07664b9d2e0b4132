/** Makes trees with an index of their own, so no file of a repository is ever checked out on this machine. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../core/errors.ts';
import type { PlainFile } from '../../core/ports/git.ts';
import type { BareRepository, CallOptions } from './bare-repository.ts';
import { asLines, objectId } from './notation.ts';
import { excerpt } from './transfer-failures.ts';

export function overlay(repository: BareRepository, base: string, files: readonly PlainFile[]): Promise<string> {
  return editTree(repository, base, async (options, scratch) => {
    for (const [index, { content }] of files.entries()) await writeFile(join(scratch, String(index)), content);
    const paths = { cwd: scratch, input: asLines(files.map((_, index) => String(index))) };
    const ids = (await repository.output(['hash-object', '-w', '--no-filters', '--stdin-paths'], paths)).split('\n');
    const input = files.map(({ mode, path }, index) => `${mode} ${ids[index]}\t${path}\0`).join('');
    await repository.output(['update-index', '-z', '--index-info'], { ...options, input });
  });
}

export function applyPatch(repository: BareRepository, base: string, patch: Uint8Array): Promise<string> {
  return editTree(repository, base, async (options) => {
    const apply = (...flags: string[]) =>
      repository.run(['apply', '--cached', '--whitespace=nowarn', ...flags], { ...options, input: patch });
    const { status, stderr } = await apply();
    // The second try is for a patch whose line endings are not those of the files.
    if (status === 0 || (await apply('--ignore-whitespace')).status === 0) return;
    throw new Refusal('The patch does not apply.', 'Make it again with `git diff --binary`.', {
      output: excerpt(stderr),
    });
  });
}

function editTree(
  repository: BareRepository,
  base: string,
  edit: (options: CallOptions, scratch: string) => Promise<void>,
): Promise<string> {
  return repository.withScratch(async (scratch) => {
    const options = { env: { GIT_INDEX_FILE: join(scratch, 'index') }, config: ['core.ignoreCase=false'] };
    await repository.output(['read-tree', objectId(base)], options);
    await edit(options, scratch);
    return (await repository.output(['write-tree'], options)).trim();
  });
}
