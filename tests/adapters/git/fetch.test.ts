import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { createRepository, git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { failureOf, mirrorOf } from './fixtures.ts';

it('returns heads in order, with null for a missing branch', async () => {
  const repository = createRepository(undefined, { base: 'develop' });
  const work = repository.commit('fix/naïve', { 'a.txt': '1\n' });
  const mirror = mirrorOf(repository.path);
  expect(await mirror.defaultBranch()).toBe('develop');
  expect(await mirror.fetch(['fix/naïve', 'naïve', '*', '--all', 'develop'])).toEqual([
    work,
    null,
    null,
    null,
    repository.head('develop'),
  ]);
  expect(await mirror.readFile(work, 'a.txt')).toBe('1\n');
});

it('follows a branch that is forced, deleted, and replaced by a folder of its name', async () => {
  const repository = createRepository();
  const first = repository.commit('work', { 'a.txt': '1\n' });
  const mirror = mirrorOf(repository.path);
  await mirror.fetch(['work']);

  const other = repository.commit('other', { 'b.txt': '2\n' });
  git(repository.path, 'branch', '--force', 'work', other);
  expect(await mirror.fetch(['work'])).toEqual([other]);

  git(repository.path, 'branch', '--move', 'work', 'work/again');
  expect(await mirror.fetch(['work', 'work/again'])).toEqual([null, other]);
  expect(await mirror.has(first)).toBe(true);
});

it('makes one mirror, and fails no fetch, when many start at once', async () => {
  const repository = createRepository();
  const dir = join(scratchDir(), 'new folder');
  for (const content of ['1', '2', '3']) {
    const head = repository.commit('main', { 'a.txt': content });
    const fetches = Array.from({ length: 8 }, () => mirrorOf(repository.path, { dir }).fetch(['main']));
    expect(await Promise.all(fetches)).toEqual(Array(8).fill([head]));
  }
  expect(readdirSync(dir)).toHaveLength(1);
  expect(git(join(dir, readdirSync(dir)[0]), 'fsck', '--no-dangling')).toBe('');
});

it('is not held up by lock files that a killed git left', async () => {
  const repository = createRepository();
  const dir = scratchDir();
  const mirror = mirrorOf(repository.path, { dir });
  await mirror.fetch(['main']);
  const path = join(dir, readdirSync(dir)[0]);
  const refs = git(path, 'for-each-ref', '--format=%(refname)').split('\n');
  for (const name of [...refs, 'HEAD', 'packed-refs', 'shallow', 'config'])
    writeFileSync(join(path, `${name}.lock`), '');

  const head = repository.commit('main', { 'a.txt': '1\n' });
  expect(await mirror.fetch(['main'])).toEqual([head]);
});

it('refuses a shallow source each time, until it is deepened', async () => {
  const repository = createRepository();
  const head = repository.commit('main', { 'a.txt': '1\n' });
  const shallow = scratchDir();
  git(shallow, 'clone', '--depth=1', `file://${repository.path}`, '.');
  const mirror = mirrorOf(shallow);

  for (let attempt = 0; attempt < 2; attempt++) {
    const error = await failureOf(mirror.fetch(['main']));
    expect(error).toBeInstanceOf(Refusal);
    expect(error.fix).toContain('git fetch --unshallow');
  }
  git(shallow, 'fetch', '--unshallow');
  expect(await mirror.fetch(['main'])).toEqual([head]);
  expect(await mirror.subjects(head, 5)).toEqual(['Change files', 'Start']);
});

it('tells an empty repository from one whose HEAD names no branch', async () => {
  const empty = scratchDir();
  git(empty, 'init', '--bare');
  await expect(mirrorOf(empty).defaultBranch()).rejects.toThrow(/has no commits/);

  const repository = createRepository();
  git(repository.path, 'symbolic-ref', 'HEAD', 'refs/heads/gone');
  expect((await failureOf(mirrorOf(repository.path).defaultBranch())).fix).toContain('repos[].base');
});
