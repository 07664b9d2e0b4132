import { createHash } from 'node:crypto';
import type { PlainFile } from '../../core/ports/git.ts';
import { BareRepository } from './bare-repository.ts';
import { createCommit } from './commits.ts';
import { EMPTY_TREE } from './notation.ts';
import { overlay } from './trees.ts';

const BRANCH = 'refs/heads/main';

/** Changing any of this changes the commit, which exported results name. */
const FIRST_COMMIT = {
  parents: [],
  message: 'Start the project',
  author: { name: 'Drover', email: 'drover@users.noreply.invalid' },
  at: Date.UTC(2020, 0, 1),
};

/** It lies among the mirrors, and is collected like one when it has gone unused. */
export async function standaloneRepository(dir: string, files: readonly PlainFile[]) {
  const name = createHash('sha256');
  for (const { path, mode, content } of files) name.update(`${mode} ${content.length} ${path}\0`).update(content);
  const repository = new BareRepository(dir, `standalone ${name.digest('hex')}`);

  const commit = await repository.withLock('standalone', async () => {
    const made = await repository.answer(['rev-parse', '--quiet', '--verify', BRANCH]);
    if (made !== null) return made.trim();
    const first = await createCommit(repository, {
      ...FIRST_COMMIT,
      tree: await overlay(repository, EMPTY_TREE, files),
    });
    await repository.output(['symbolic-ref', 'HEAD', BRANCH]);
    await repository.output(['update-ref', BRANCH, first]);
    return first;
  });
  return { url: await repository.open(), commit };
}
