import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { AUTHOR, addHook, cloneOf, mirrorOf, setUserSettings, setVariables, writeScript } from './fixtures.ts';

const LINES = 'a\nb\nc\nd\ne\nf\ng\n';
const CONFLICT = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n';

/** A base, and two branches from it. */
async function fork(files, ourChanges, theirChanges = { 'theirs.txt': '1\n' }) {
  const repository = createRepository(files);
  repository.commit('ours', ourChanges, 'Ours');
  repository.commit('theirs', theirChanges, 'Theirs');
  const mirror = mirrorOf(repository.path);
  const [base, ours, theirs] = await mirror.fetch(['main', 'ours', 'theirs']);
  return { repository, mirror, base, ours, theirs };
}

describe('reading', () => {
  it('treats every path as text', async () => {
    const names = ['*', '--output=x', ':(top)a', 'a b', 'line\nbreak', 'tab\t"quote"', 'żółw'];
    const files = Object.fromEntries(
      names.flatMap((name) => [name, `-d ir/${name}`]).map((path) => [path, `${path}\n`]),
    );
    const { mirror, base, ours } = await fork({ gone: '1\n' }, { ...files, gone: null });

    expect(await mirror.listFiles(ours, '')).toEqual(names);
    expect(await mirror.listFiles(ours, '-d ir')).toEqual(names.map((name) => `-d ir/${name}`));
    const changes = await mirror.changes(base, ours);
    expect(changes.map(({ path }) => path).sort()).toEqual([...Object.keys(files), 'gone'].sort());
    for (const name of names) {
      expect(await mirror.readFile(ours, name)).toBe(`${name}\n`);
      expect((await mirror.diff(base, ours, name)).match(/^diff --git/gm)).toHaveLength(1);
    }
  });

  it('finds nothing where there is no such file or folder', async () => {
    const { mirror, ours } = await fork(undefined, { 'src/a.txt': '1\n' });
    for (const path of ['missing', 'src', 'src/', '', '../a', '/README.md', 'a\0b']) {
      expect(await mirror.readFile(ours, path)).toBeNull();
    }
    for (const folder of ['missing', 'README.md', '..']) expect(await mirror.listFiles(ours, folder)).toEqual([]);
  });

  it('reports a rename as a deletion and an addition', async () => {
    const { repository, mirror, base, ours } = await fork({ old: LINES }, { old: null, new: LINES });
    expect(await mirror.changes(base, await mirror.treeOf(ours))).toEqual([
      { path: 'new', before: null, content: { mode: '100644', id: git(repository.path, 'rev-parse', 'ours:new') } },
      { path: 'old', before: { mode: '100644', id: git(repository.path, 'rev-parse', 'main:old') }, content: null },
    ]);
  });

  it('answers questions of ancestry', async () => {
    const { mirror, base, ours, theirs } = await fork(undefined, { 'ours.txt': '1\n' });
    const tree = await mirror.treeOf(ours);
    const commit = (parents) => mirror.commit({ tree, parents, message: 'Made', author: AUTHOR, at: 0 });
    const [merge, orphan] = [await commit([ours, theirs]), await commit([])];

    expect(await Promise.all([base, ours, theirs, 'f'.repeat(40)].map((id) => mirror.isAncestor(id, ours)))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(await mirror.mergeBase(ours, [theirs])).toBe(base);
    expect(await mirror.mergeBase(merge, [base, theirs])).toBe(theirs);
    expect([await mirror.mergeBase(ours, []), await mirror.mergeBase(ours, [orphan])]).toEqual([null, null]);
    expect(await mirror.mergeTree(ours, orphan)).toBeNull();
    expect((await mirror.subjects(merge, 9)).sort()).toEqual(['Ours', 'Start', 'Theirs']);
    expect(await mirror.subjects(ours, 1)).toEqual(['Ours']);
    expect(await Promise.all([ours, tree, 'HEAD'].map((id) => mirror.has(id)))).toEqual([true, false, false]);
    await expect(mirror.treeOf('--all')).rejects.toThrow(/not a full git object id/);
  });
});

describe('merging', () => {
  it('makes the tree that git merge does, through renames and attributes', async () => {
    const { repository, mirror, base, ours, theirs } = await fork(
      { 'old name': LINES, 'docs/log': 'start\n', 'docs/.gitattributes': 'log merge=union\n', gone: '1\n' },
      { 'old name': null, 'src/new name': LINES.replace('a', 'A'), 'docs/log': 'start\nours\n' },
      { 'old name': LINES.replace('g', 'G'), 'docs/log': 'start\ntheirs\n', gone: null },
    );
    const clone = cloneOf(repository);
    git(clone, 'checkout', 'ours');
    git(clone, 'merge', '--no-edit', theirs);

    expect(await mirror.mergeTree(ours, theirs)).toBe(git(clone, 'rev-parse', 'HEAD:'));
    expect(await mirror.mergeTree(base, ours)).toBe(await mirror.treeOf(ours));
    expect(await mirror.mergeTree(ours, base)).toBe(await mirror.treeOf(ours));
  });

  it.each([
    ['two edits', { file: 'theirs\n' }],
    ['an edit and a deletion', { file: null }],
  ])('finds the conflict between %s', async (_, theirChanges) => {
    const { mirror, ours, theirs } = await fork({ file: LINES, other: '1\n' }, { file: 'ours\n' }, theirChanges);
    expect(await mirror.mergeTree(ours, theirs)).toBeNull();
  });

  it('finds only the conflict markers that no parent has', async () => {
    const fixtures = {
      kept: CONFLICT,
      moved: `${LINES}${CONFLICT}`,
      doubled: `1\n${CONFLICT}`,
      fixed: `2\n${CONFLICT}`,
    };
    const { repository, mirror, ours, theirs } = await fork(fixtures, { 'ours.txt': '1\n' }, { added: CONFLICT });
    const result = repository.commit('ours', {
      added: `${CONFLICT}edited\n`,
      moved: null,
      renamed: fixtures.moved,
      doubled: `1\n${CONFLICT}${CONFLICT}`,
      fixed: '2\n',
      'left over': CONFLICT.replaceAll('\n', '\r\n'),
      'heading.md': 'Heading\n=======\n',
    });
    await mirror.fetch(['ours']);
    expect(await mirror.leftoverConflicts(await mirror.treeOf(result), [ours, theirs])).toEqual([
      'doubled',
      'left over',
    ]);
  });
});

it("gives the same results whatever the user's settings and variables, and runs none of their programs", async () => {
  const { repository, base, ours, theirs } = await fork(
    { żółw: LINES, '.gitattributes': '* filter=lfs diff=odd merge=odd\n' },
    { żółw: LINES.replace('a', 'A') },
    { żółw: LINES.replace('g', 'G') },
  );
  async function work(branch) {
    const mirror = mirrorOf(repository.path);
    await mirror.fetch(['ours', 'theirs']);
    const tree = await mirror.mergeTree(ours, theirs);
    const commit = await mirror.commit({ tree, parents: [ours, theirs], message: 'Żółw', author: AUTHOR, at: 1500 });
    const pushed = [await mirror.push(branch, commit, null), await mirror.push('ours', commit, base)];
    return [commit, pushed, await mirror.diff(base, commit, 'żółw'), await mirror.subjects(ours, 1)];
  }
  const plain = await work('plain');

  const elsewhere = scratchDir();
  const tools = scratchDir();
  const alarm = `touch ${tools}/ran; exit 1`;
  const program = writeScript(join(tools, 'program'), alarm);
  for (const hook of ['pre-push', 'post-index-change', 'post-merge']) addHook(tools, hook, alarm);
  const home = setUserSettings({
    'commit.gpgSign': 'true',
    'gpg.program': program,
    'core.hooksPath': join(tools, 'hooks'),
    'core.autocrlf': 'true',
    'init.templateDir': tools,
    'diff.external': program,
    'diff.noprefix': 'true',
    'diff.odd.textconv': program,
    'filter.lfs.smudge': program,
    'merge.odd.driver': program,
    'color.ui': 'always',
    'push.pushOption': 'ci.skip',
    'push.gpgSign': 'true',
    'push.recurseSubmodules': 'only',
    'fetch.prune': 'true',
    'fetch.pruneTags': 'true',
    'i18n.commitEncoding': 'ISO-8859-2',
    'i18n.logOutputEncoding': 'UTF-16',
    'safe.bareRepository': 'explicit',
  });
  writeFiles(home, { '.config/git/attributes': '* binary\n' });
  const places = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_OBJECT_DIRECTORY', 'GIT_TRACE', 'GIT_COMMON_DIR'];
  setVariables(Object.fromEntries(places.map((name) => [name, join(elsewhere, name)])));
  setVariables({
    GIT_NAMESPACE: 'other',
    GIT_DIFF_OPTS: '-u0',
    TZ: 'Asia/Tokyo',
    LANGUAGE: 'de',
    LC_ALL: 'de_DE.UTF-8',
  });

  expect(await work('unusual')).toEqual(plain);
  expect(existsSync(join(tools, 'ran'))).toBe(false);
  expect(readdirSync(elsewhere)).toEqual([]);
});
