/**
 * In an image, each file has another inode and time of change than the clone's index records, so git would read them all
 * again in every sandbox. They are the same in all containers of that image, so one refreshed index serves them all.
 * Where an engine makes them differ, git reads the files as it would have.
 */

import type { Sandbox } from '../../../core/ports/sandbox.ts';
import { Recent } from '../../../support/recent.ts';
import { REFRESH_INDEX, WRITE_INDEX } from './clone-scripts.ts';
import { runGit, TooLarge } from './sandbox-git.ts';

const indexes = new Recent<Buffer>(16 * 2 ** 20, ({ length }) => length);

/** Comes before anything else is done in a sandbox that was opened from `snapshot`. */
export async function refreshIndex(sandbox: Sandbox, snapshot: string): Promise<void> {
  const known = indexes.find(snapshot);
  if (known) await runGit(sandbox, WRITE_INDEX, {}, known);
  else {
    const index = await runGit(sandbox, REFRESH_INDEX, {}).catch((error) =>
      error instanceof TooLarge ? null : Promise.reject(error),
    );
    if (index?.length) indexes.keep(snapshot, index);
  }
}
