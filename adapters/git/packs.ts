import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../core/errors.ts';
import { isDiskFull } from '../../support/disk.ts';
import type { BareRepository } from './bare-repository.ts';
import { unexpectedFailure } from './git-process.ts';
import { asLines, objectId } from './notation.ts';
import { describeObjects } from './objects.ts';
import { excerpt } from './transfer-failures.ts';

export async function* createPack(
  repository: BareRepository,
  want: readonly string[],
  have: readonly string[],
): AsyncGenerator<Uint8Array> {
  const known = await describeObjects(repository, have);
  const revisions = [...want.map(objectId), ...Array.from(known.keys(), (id) => `^${id}`)];
  yield* repository.stream(['pack-objects', '--revs', '--stdout', '--delta-base-offset', '--quiet'], {
    input: asLines(revisions),
  });
}

export async function absorbPack(repository: BareRepository, pack: Uint8Array): Promise<void> {
  if (pack.length === 0) return;
  // Git makes its last checks after it has stored a pack, so the pack stays outside until it has passed them all.
  await repository.withScratch(async (scratch) => {
    const args = ['index-pack', '--strict', '--fix-thin', '--stdin', join(scratch, 'incoming.pack')];
    const result = await repository.run(args, { input: pack });
    if (result.status !== 0) {
      if (isDiskFull(result.stderr)) throw unexpectedFailure(args, result);
      throw new Refusal(
        'Git refused the commits from the sandbox as malformed, unsafe or incomplete.',
        "Remove what git's output names from the commits, such as a file or folder called `.git`.",
        { output: excerpt(result.stderr) },
      );
    }
    const name = `pack-${objectId(result.stdout.slice('pack\t'.length).slice(0, 40))}`;
    const packs = join(await repository.open(), 'objects', 'pack');
    // A pack exists for git once its index does, so that goes last.
    for (const extension of ['pack', 'idx']) {
      await rename(join(scratch, `incoming.${extension}`), join(packs, `${name}.${extension}`));
    }
  });
  await repository.compact();
}
