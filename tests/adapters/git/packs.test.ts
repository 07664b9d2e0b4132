import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { hasPrograms } from '../../support/programs.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { cloneOf, collect, failureOf, mirrorOf } from './fixtures.ts';

const TEXT = randomBytes(20_000).toString('hex').replace(/.{80}/g, '$&\n');
const UNKNOWN = 'f'.repeat(40);

const feed = (cwd, input, ...args) => execFileSync('git', args, { cwd, input });
const thinPack = (cwd, want, have) =>
  feed(cwd, `${want}\n^${have}\n`, 'pack-objects', '--revs', '--thin', '--stdout', '-q');

async function setUp() {
  const repository = createRepository({ 'big.txt': TEXT });
  const dir = scratchDir();
  const mirror = mirrorOf(repository.path, { dir });
  const [base] = await mirror.fetch(['main']);
  const clone = cloneOf(repository);
  const edit = (content) => {
    writeFiles(clone, { 'big.txt': content });
    git(clone, 'commit', '--all', '--message', 'Edit');
    return git(clone, 'rev-parse', 'HEAD');
  };
  return { repository, mirror, base, clone, edit, path: join(dir, readdirSync(dir)[0]) };
}

it('absorbs a thin pack, more than once', async () => {
  const { mirror, base, clone, edit } = await setUp();
  const commit = edit(`${TEXT}more\n`);
  const pack = thinPack(clone, commit, base);
  expect(pack.length).toBeLessThan(1000);

  await Promise.all([mirror.absorb(pack), mirror.absorb(pack)]);
  expect(await mirror.readFile(commit, 'big.txt')).toBe(`${TEXT}more\n`);
});

it('absorbs nothing without complaint', async () => {
  const { mirror, base, clone } = await setUp();
  await expect(mirror.absorb(thinPack(clone, base, base))).resolves.toBeUndefined();
  await expect(mirror.absorb(new Uint8Array())).resolves.toBeUndefined();
});

it.each([
  ['.git', 'anything', /hasDotgit/],
  ['.GIT', 'anything', /hasDotgit/],
  ['..', 'anything', /hasDotdot/],
  ['.gitmodules', '[submodule "../out"]\npath = a\nurl = ./a\n', /gitmodulesName/],
])('refuses a tree with an unsafe %s, and keeps none of it', async (name, content, words) => {
  const { mirror, base, clone, path } = await setUp();
  const blob = feed(clone, content, 'hash-object', '-w', '--stdin').toString().trim();
  const tree = feed(clone, `100644 blob ${blob}\t${name}\n`, 'mktree').toString().trim();
  const commit = git(clone, 'commit-tree', '-p', base, '-m', 'Unsafe', tree);
  const files = readdirSync(path, { recursive: true });

  const error = await failureOf(mirror.absorb(thinPack(clone, commit, base)));
  expect(error).toBeInstanceOf(Refusal);
  expect(error.output).toMatch(words);
  expect(readdirSync(path, { recursive: true })).toEqual(files);
});

it('refuses a pack that is cut short, lacks a parent, or is no pack', async () => {
  const { mirror, base, clone, edit } = await setUp();
  const [first, second] = [edit('1\n'), edit('2\n')];
  for (const pack of [
    thinPack(clone, second, base).subarray(0, -30),
    thinPack(clone, second, first),
    Buffer.from(TEXT),
  ]) {
    await expect(mirror.absorb(pack)).rejects.toBeInstanceOf(Refusal);
  }
  expect(await mirror.has(second)).toBe(false);
});

it('packs only what is missing, passing over ids that it does not know', async () => {
  const { repository, mirror, base } = await setUp();
  const head = repository.commit('main', { 'a.txt': '1\n' });
  await mirror.fetch(['main']);
  const receiver = mirrorOf(scratchDir());
  await receiver.absorb(await collect(mirror.pack([base], [UNKNOWN])));

  const rest = await collect(mirror.pack([head], [UNKNOWN, base, '--all']));
  expect(rest.length).toBeLessThan(1000);
  await receiver.absorb(rest);
  expect(await receiver.listFiles(head, '')).toEqual(['a.txt', 'big.txt']);
});

it('throws when git cannot make the pack', async () => {
  const { mirror } = await setUp();
  await expect(collect(mirror.pack([UNKNOWN], []))).rejects.toThrow(/pack-objects.*bad object/);
});

it.skipIf(!hasPrograms('ps'))('keeps git waiting for the reader, and stops it when the reader leaves', async () => {
  const repository = createRepository({ 'noise.bin': randomBytes(3_000_000) });
  const dir = scratchDir();
  const mirror = mirrorOf(repository.path, { dir });
  const [head] = await mirror.fetch(['main']);
  const isRunning = () => execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' }).includes(dir);

  const slow = mirror.pack([head], [])[Symbol.asyncIterator]();
  await slow.next();
  expect((await collect(mirror.pack([head], []))).length).toBeGreaterThan(3_000_000);
  expect(isRunning()).toBe(true);
  await slow.return();
  expect(isRunning()).toBe(false);
});

it('joins many small packs, and loses no commit that has no ref', async () => {
  const { mirror, base, clone, path } = await setUp();
  const commits = Array.from({ length: 60 }, (_, i) => git(clone, 'commit-tree', '-p', base, '-m', `${i}`, 'HEAD:'));
  const packs = commits.map((commit) => thinPack(clone, commit, base));
  await Promise.all(packs.map((pack) => mirror.absorb(pack)));

  expect(readdirSync(join(path, 'objects', 'pack')).filter((name) => name.endsWith('.pack')).length).toBeLessThan(20);
  expect(git(path, 'rev-list', '--count', ...commits)).toBe('61');
});
