import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { LfsFile } from '../../core/ports/git.ts';
import type { BareRepository } from './bare-repository.ts';
import { asLines } from './notation.ts';
import { readBlobs } from './objects.ts';

const VERSION = 'version https://git-lfs.github.com/spec/v1\n';
const POINTER = new RegExp(`^${VERSION}oid sha256:([0-9a-f]{64})\nsize ([1-9]\\d*)\n?$`);
const LONGEST_POINTER = 200;

export async function pointersIn(repository: BareRepository, commit: string): Promise<LfsFile[]> {
  const search = [
    'grep',
    '--quiet',
    '--fixed-strings',
    'filter=lfs',
    repository.treeish(commit),
    '--',
    '*.gitattributes',
  ];
  if ((await repository.answer(search, { env: { GIT_LITERAL_PATHSPECS: '0' }, isLasting: true })) === null) return [];

  const listing = await repository.output(['ls-tree', '-r', '-z', '--long', commit]);
  const small = Array.from(listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g)).flatMap(
    ([, mode = '', id = '', size, path = '']) =>
      mode.startsWith('100') && Number(size) <= LONGEST_POINTER ? { id, path } : [],
  );
  const pointers: LfsFile[] = [];
  for await (const [{ path }, content] of readBlobs(repository, small)) {
    const [, oid, size] = POINTER.exec(content.toString()) ?? [];
    if (oid) pointers.push({ path, oid, size: Number(size) });
  }
  const tracked = await pathsWithLfsFilter(repository, commit, pointers);
  return pointers.filter(({ path }) => tracked.has(path));
}

function pathsWithLfsFilter(repository: BareRepository, commit: string, files: readonly LfsFile[]) {
  return repository.withScratch(async (scratch) => {
    // Git before 2.40 reads a commit's attributes only from an index.
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    await repository.output(['read-tree', commit], { env });
    const input = files.map(({ path }) => `${path}\0`).join('');
    const answers = await repository.output(['check-attr', '--cached', '--stdin', '-z', 'filter'], { env, input });
    const filters = Array.from(answers.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g));
    return new Set(filters.flatMap(([, path, filter]) => (filter === 'lfs' ? path : [])));
  });
}

/** A tree of nothing but pointers to these files, since git-lfs can be asked for a tree's objects but not for a list. */
export async function treeOfPointers(repository: BareRepository, files: readonly LfsFile[], scratch: string) {
  const byOid = [...new Map(files.map((file) => [file.oid, file])).values()];
  const names = byOid.map(({ oid }) => oid);
  for (const { oid, size } of byOid) await writeFile(join(scratch, oid), `${VERSION}oid sha256:${oid}\nsize ${size}\n`);
  const ids = await repository.output(['hash-object', '-w', '--stdin-paths'], { cwd: scratch, input: asLines(names) });
  const entries = ids.split('\n', names.length).map((id, index) => `100644 blob ${id}\t${names[index]}`);
  return (await repository.output(['mktree'], { input: asLines(entries) })).trim();
}
