import { randomBytes } from 'node:crypto';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import { entriesNamed, removeTree, unlessMissing, unusedSince } from '../../support/folder-use.ts';

const MIRROR = /^[0-9a-f]{32}\.git$/;
const HALF_MADE_OR_REMOVED = /^[0-9a-f]{32}\.git\.(new|old)-\w+$/;

/** The mirrors in `dir` that have had their time, and what killed processes left in and beside the others. */
export async function* mirrorLeftovers(dir: string, { abandoned, expired }: Cutoffs): AsyncGenerator<Leftover> {
  const mirrors = await entriesNamed(dir, MIRROR);
  for await (const path of unusedSince(expired, mirrors)) {
    yield { name: `the mirror ${path}`, remove: () => removeMirror(path) };
  }

  const scraps = await Promise.all([
    entriesNamed(dir, HALF_MADE_OR_REMOVED),
    ...mirrors.map((mirror) => entriesNamed(mirror, /^scratch-/)),
    ...mirrors.map((mirror) => entriesNamed(join(mirror, 'objects', 'pack'), /^(tmp_|\.tmp-)/)),
  ]);
  for await (const path of unusedSince(abandoned, scraps.flat())) {
    yield { name: `the scratch files at ${path}`, remove: () => removeTree(path).then(() => true) };
  }
}

/** It is moved aside first, since half a mirror would claim to hold commits that it has lost. */
async function removeMirror(path: string): Promise<boolean> {
  const aside = `${path}.old-${randomBytes(4).toString('hex')}`;
  const wasThere = await rename(path, aside).then(() => true, unlessMissing);
  await removeTree(aside);
  return wasThere ?? false;
}
