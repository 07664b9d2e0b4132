/** Only a submodule's commit is saved and delivered, never a change to the files inside it. */

import { SUBMODULE_MODE } from '../../../core/ports/git.ts';
import type { Sandbox } from '../../../core/ports/sandbox.ts';
import { fetchParts } from '../prepare/parts.ts';
import type { Source } from '../prepare/source.ts';
import { ENTER_SUBMODULE, IGNORE, RESET_SUBMODULE, UNSTAGED } from './git-scripts.ts';
import { ignorePatterns, pathsIn, runGit } from './sandbox-git.ts';

export const UNDELIVERABLE_EDITS = {
  message: 'Changes inside a submodule cannot be saved or delivered.',
  remedy:
    'Undo them with `git submodule update --force --recursive`, and remove new files. If the task needs them, `ask`. To move a submodule to another commit of its remote, check that out and `git add` the submodule.',
};

/** The submodules that have changed files in them, or are at a commit that is not staged. */
export async function editedSubmodules(sandbox: Sandbox): Promise<string[]> {
  const changes = (await runGit(sandbox, UNSTAGED, {})).toString().matchAll(/:(\d+) (\d+) [^\0]+\0([^\0]+)\0/g);
  return [...changes].flatMap(([, staged, now, path = '']) =>
    staged === SUBMODULE_MODE && now === staged ? path : [],
  );
}

/** Ignores the new files in each submodule and undoes the edits. Returns the paths that are now ignored. */
export async function disownInSubmodules(sandbox: Sandbox, source: Source): Promise<string[]> {
  const ignored: string[] = [];
  const [, ...submodules] = await fetchParts(source, source.baseSha);
  for (const { path } of submodules) {
    const strays = pathsIn(await runGit(sandbox, RESET_SUBMODULE, { SUBMODULE: path }));
    if (strays.length > 0) await runGit(sandbox, ENTER_SUBMODULE + IGNORE, { SUBMODULE: path }, ignorePatterns(strays));
    ignored.push(...strays.map((stray) => `${path}/${stray}`));
  }
  return ignored;
}
