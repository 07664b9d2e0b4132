import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Misconfiguration, messageOf } from '../../core/errors.ts';
import type { Suite } from '../../core/eval/case.ts';
import { packageFile } from '../../support/package-files.ts';
import { type Diagnostic, formatDiagnostic, isError } from '../diagnostics.ts';
import { type CaseResult, LAYOUT, loadCase } from './case.ts';

/** The name of the suite that ships with Drover. A folder of that name is `./starter`. */
export const STARTER = 'starter';

const WHAT_A_SUITE_IS = `Give a folder that has a sub-folder with a ${LAYOUT.text} for each case, or "${STARTER}".`;

/**
 * Reads a suite, or one case's folder as a suite of one. Throws a `Misconfiguration` whose output lists all that is
 * wrong: a case that was left out would change every figure.
 */
export async function loadSuite(given: string): Promise<{ suite: Suite; warnings: Diagnostic[] }> {
  const path = pathOf(given);
  const results: CaseResult[] = [];
  for (const folder of await caseFolders(path)) results.push(await loadCase(folder));

  const diagnostics = results.flatMap((result) => result.diagnostics);
  if (diagnostics.some(isError)) {
    const output = diagnostics.map(formatDiagnostic).join('\n');
    throw new Misconfiguration(`The suite ${given} has errors.`, 'Correct them, and try again.', { output });
  }
  const folder = resolve(path);
  const cases = results.flatMap(({ evalCase }) => evalCase ?? []);
  return { suite: { name: basename(folder), folder, cases }, warnings: diagnostics };
}

function pathOf(given: string): string {
  const isShipped = given === STARTER || (given.startsWith(`${STARTER}/`) && !existsSync(given));
  const path = isShipped ? packageFile(join('suites', given)) : given;
  return basename(path) === LAYOUT.text ? dirname(path) : path;
}

async function caseFolders(suite: string): Promise<string[]> {
  const names = await readdir(suite).catch((error: NodeJS.ErrnoException) => {
    const isAbsent = error.code === 'ENOENT' || error.code === 'ENOTDIR';
    const message = isAbsent ? `There is no folder ${suite}.` : `${suite} cannot be read: ${messageOf(error)}`;
    throw new Misconfiguration(message, WHAT_A_SUITE_IS);
  });
  if (names.includes(LAYOUT.text)) return [suite];

  const folders: string[] = [];
  for (const name of names.filter((each) => !/^[._]/.test(each)).sort()) {
    if ((await stat(join(suite, name)).catch(() => null))?.isDirectory()) folders.push(join(suite, name));
  }
  const strays = folders.filter((folder) => !existsSync(join(folder, LAYOUT.text)));
  if (strays.length === folders.length) throw new Misconfiguration(`${suite} has no cases.`, WHAT_A_SUITE_IS);
  if (strays.length > 0) {
    const fix = `Add one, or start the folder's name with _ to leave it out of the suite.`;
    throw new Misconfiguration(`There is no ${LAYOUT.text} in ${strays.join(', ')}.`, fix);
  }
  return folders;
}
