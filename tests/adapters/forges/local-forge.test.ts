import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { LocalPullRequests } from '../../../adapters/forges/local/local-forge.ts';
import { HostGit } from '../../../adapters/git/host-git.ts';
import { Misconfiguration, Refusal } from '../../../core/errors.ts';
import { OPERATOR } from '../../../core/issue.ts';
import { startRedis } from '../../support/redis.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { addHook, cloneOf } from '../git/fixtures.ts';
import { forgeContract, pullRequestContent } from './contract.ts';

const BRANCH = 'drover/eng-1';
const AUTHOR = { name: 'Drover', email: 'drover@example.com' };

/** A forge with a mirror of its own, as another machine would have. */
function forgeOn(redis, url) {
  const mirror = new HostGit({ dir: scratchDir() }).mirror({ url, login: async () => null });
  const link = (number) => `http://localhost/pulls/${number}`;
  return { mirror, forge: new LocalPullRequests({ redis, prefix: 'test', url, mirror, author: AUTHOR, link }) };
}

async function setUp(files) {
  const { redis } = await startRedis();
  const repository = createRepository(files);
  return { redis, repository, ...forgeOn(redis, repository.path) };
}

async function withPullRequest({ files, changes = { 'greet.js': 'hello\n' } } = {}) {
  const world = await setUp(files);
  const headSha = world.repository.commit(BRANCH, changes);
  const { number } = await world.forge.ensurePullRequest(pullRequestContent(world.repository));
  return { ...world, headSha, number, current: async () => (await world.forge.watch([number]))[0] };
}

forgeContract('The local forge', async () => {
  const { forge, repository } = await setUp();
  return {
    forge,
    repository,
    body: async (number) => (await forge.read(number)).body,
    replies: async (number) => (await forge.read(number)).replies,
    review: (number, review) => forge.submitReview(number, review),
  };
});

describe('keeping pull requests', () => {
  it('names the setting when the repository cannot be read', async () => {
    const { redis } = await startRedis();
    const { forge } = forgeOn(redis, join(scratchDir(), 'typo'));
    const error = await forge.connect().catch((error) => error);
    expect(error).toBeInstanceOf(Misconfiguration);
    expect(error.message).toMatch(/repos\[\]\.url.*typo/);
  });

  it('numbers pull requests across repositories, and shows each only in its own', async () => {
    const { redis, forge, number } = await withPullRequest();
    const other = createRepository();
    other.commit(BRANCH, { 'a.js': '1\n' });
    const { forge: otherForge } = forgeOn(redis, other.path);
    const pull = await otherForge.ensurePullRequest(pullRequestContent(other));

    expect([number, pull.number]).toEqual([1, 2]);
    expect(await forge.read(pull.number)).toBeNull();
    expect(await forge.watch([pull.number])).toEqual([]);
    await expect(forge.ensureSection(pull.number, 'Mine.')).rejects.toBeInstanceOf(Refusal);
    expect((await redis.keys('*')).filter((key) => !key.startsWith('test:forge:'))).toEqual([]);
  });

  it('opens one pull request, and loses no reply, when several processes write at once', async () => {
    const { redis, repository } = await setUp();
    repository.commit(BRANCH, { 'a.js': '1\n' });
    const forges = [1, 2, 3, 4].map(() => forgeOn(redis, repository.path).forge);

    const pulls = await Promise.all(forges.map((forge) => forge.ensurePullRequest(pullRequestContent(repository))));
    expect(new Set(pulls.map((pull) => pull.number)).size).toBe(1);

    const [{ number }] = pulls;
    await Promise.all(forges.map((forge, i) => forge.ensureReply(number, { key: `${i}`, thread: null, body: `${i}` })));
    expect((await forges[0].read(number)).replies.map(({ body }) => body).sort()).toEqual(['0', '1', '2', '3']);
  });

  it('refuses a branch that the base holds already', async () => {
    const { forge, repository } = await setUp();
    git(repository.path, 'branch', BRANCH, 'main');
    await expect(forge.ensurePullRequest(pullRequestContent(repository))).rejects.toThrow(/holds all the work/);
  });

  it('watches a batch with one fetch, and merges nothing again while nothing moves', async () => {
    const { forge, mirror, repository, number } = await withPullRequest();
    repository.commit('second', { 'a.js': '1\n' });
    const second = await forge.ensurePullRequest(pullRequestContent(repository, { branch: 'second' }));
    repository.commit('main', { 'a.js': '2\n' });
    await forge.watch([number, second.number]);

    const [fetch, mergeTree] = [vi.spyOn(mirror, 'fetch'), vi.spyOn(mirror, 'mergeTree')];
    expect((await forge.watch([number, second.number])).map((pull) => pull.conflicted)).toEqual([false, true]);
    expect(fetch).toHaveBeenCalledTimes(1);
    expect(mergeTree).not.toHaveBeenCalled();
  });
});

describe('what people do with git', () => {
  it.each([
    { how: '--no-ff', deleted: false },
    { how: '--no-ff', deleted: true },
    { how: '--squash', deleted: false },
    { how: '--squash', deleted: true },
  ])('notices a merge by hand with $how (branch deleted: $deleted)', async ({ how, deleted }) => {
    const { forge, repository, number, headSha, current } = await withPullRequest();
    const clone = cloneOf(repository);
    git(clone, 'merge', how, '--no-commit', `origin/${BRANCH}`);
    git(clone, 'commit', '--message', 'Take it');
    git(clone, 'push', 'origin', 'main', ...(deleted ? [`:${BRANCH}`] : []));
    repository.commit('main', { 'later.js': '1\n' });

    await forge.ensureClosed(number);
    expect(await current()).toMatchObject({ state: 'merged', headSha });
  });

  it('counts a branch deleted unmerged as closed, even on a machine that never saw it', async () => {
    const { redis, repository, number, headSha } = await withPullRequest();
    git(repository.path, 'branch', '-D', BRANCH);
    expect(await forgeOn(redis, repository.path).forge.watch([number])).toMatchObject([{ state: 'closed', headSha }]);
  });

  it('counts a branch reset to the base as closed, not merged', async () => {
    const { repository, current } = await withPullRequest();
    git(repository.path, 'branch', '--force', BRANCH, 'main');
    expect((await current()).state).toBe('closed');
  });

  it('does not take a branch whose changes cancel out for a squash merge', async () => {
    const { repository, current } = await withPullRequest();
    repository.commit(BRANCH, { 'greet.js': null });
    repository.commit('main', { 'later.js': '1\n' });
    expect((await current()).state).toBe('open');
  });
});

describe('merging', () => {
  it('fast-forwards when it can', async () => {
    const { forge, repository, number, headSha } = await withPullRequest();
    expect(await forge.ensureMerged(number, headSha)).toEqual({ kind: 'merged' });
    expect(repository.head('main')).toBe(headSha);
  });

  it('merges again, with a merge commit, when the base moves under it', async () => {
    const { forge, mirror, repository, number, headSha } = await withPullRequest();
    const push = mirror.push.bind(mirror);
    vi.spyOn(mirror, 'push').mockImplementationOnce((...args) => {
      repository.commit('main', { 'raced.js': '1\n' });
      return push(...args);
    });

    expect(await forge.ensureMerged(number, headSha)).toEqual({ kind: 'merged' });
    expect(repository.files('main')).toEqual(['README.md', 'greet.js', 'raced.js']);
    expect(git(repository.path, 'rev-parse', 'main^2')).toBe(headSha);
    expect(git(repository.path, 'log', '-1', '--format=%an <%ae>', 'main')).toBe('Drover <drover@example.com>');
  });

  it.each([false, true])('repeats safely after dying between push and save (branch moved: %s)', async (moved) => {
    const { redis, forge, mirror, repository, number, headSha } = await withPullRequest();
    repository.commit('main', { 'other.js': '1\n' });
    const push = mirror.push.bind(mirror);
    vi.spyOn(mirror, 'push').mockImplementationOnce(async (...args) => {
      await push(...args);
      throw new Error('Killed');
    });
    await expect(forge.ensureMerged(number, headSha)).rejects.toThrow('Killed');
    const merged = repository.head('main');
    if (moved) repository.commit(BRANCH, { 'late.js': '1\n' });

    expect(await forgeOn(redis, repository.path).forge.ensureMerged(number, headSha)).toEqual({ kind: 'merged' });
    expect(repository.head('main')).toBe(merged);
    expect(await forge.read(number)).toMatchObject({ state: 'merged', headSha });
  });

  it("is blocked, in the remote's words, by a protected base", async () => {
    const { forge, repository, number, headSha, current } = await withPullRequest();
    addHook(repository.path, 'pre-receive', 'echo "main is protected"; exit 1');
    expect(await forge.ensureMerged(number, headSha)).toEqual({
      kind: 'blocked',
      why: expect.stringContaining('main is protected'),
    });
    expect((await current()).state).toBe('open');
  });
});

describe("a person's own checkout", () => {
  async function withCheckout() {
    const { redis, repository } = await setUp();
    const checkout = cloneOf(repository);
    const { forge, mirror } = forgeOn(redis, checkout);

    async function propose(branch, files) {
      const commit = repository.commit(branch, files);
      const source = forgeOn(redis, repository.path).mirror;
      await source.fetch([branch]);
      const chunks = [];
      for await (const chunk of source.pack([commit], [])) chunks.push(chunk);
      await mirror.absorb(Buffer.concat(chunks));
      await mirror.push(branch, commit, null);
      return forge.ensurePullRequest(pullRequestContent(repository, { branch }));
    }
    return { checkout, forge, propose };
  }

  it('keeps its uncommitted work through a push and a merge, and follows once that is committed', async () => {
    const { checkout, forge, propose } = await withCheckout();
    writeFiles(checkout, { 'README.md': 'Staged\n' });
    git(checkout, 'add', 'README.md');
    writeFileSync(join(checkout, 'README.md'), 'Unstaged\n');
    const state = () => [git(checkout, 'status', '--porcelain=v2', '--branch'), git(checkout, 'diff', 'HEAD')];
    const before = state();

    const { number, headSha } = await propose(BRANCH, { 'greet.js': 'hello\n' });
    expect(await forge.ensureMerged(number, headSha)).toEqual({
      kind: 'blocked',
      why: expect.stringMatching(/commit or stash/i),
    });
    expect(state()).toEqual(before);

    git(checkout, 'commit', '--all', '--message', 'Mine');
    expect(await forge.ensureMerged(number, headSha)).toEqual({ kind: 'merged' });
    expect(readFileSync(join(checkout, 'greet.js'), 'utf8')).toBe('hello\n');
    expect(readFileSync(join(checkout, 'README.md'), 'utf8')).toBe('Unstaged\n');
    expect(git(checkout, 'status', '--porcelain')).toBe('');
  });

  it('ends clean when several pull requests merge at once', async () => {
    const { checkout, forge, propose } = await withCheckout();
    const pulls = [];
    for (const name of ['a', 'b', 'c']) pulls.push(await propose(name, { [name]: '1\n' }));

    const results = await Promise.all(pulls.map(({ number, headSha }) => forge.ensureMerged(number, headSha)));
    expect(results).toEqual(pulls.map(() => ({ kind: 'merged' })));
    expect(git(checkout, 'ls-files').split('\n')).toEqual(['README.md', 'a', 'b', 'c']);
    expect(git(checkout, 'status', '--porcelain')).toBe('');
  });
});

describe('reviews', () => {
  const lines = Array.from({ length: 30 }, (_, i) => `line ${i + 1}\n`).join('');
  const comment = (path, line) => ({ verdict: 'request_changes', body: '', comments: [{ path, line, body: 'Why?' }] });

  it('shows the diff around a changed line, and the lines around any other', async () => {
    const { forge, repository, number } = await withPullRequest({
      files: { 'a b.txt': lines, 'same.txt': 'one\ntwo' },
      changes: { 'a b.txt': lines.replace('line 10\n', 'ten\n++ more\n'), 'new.txt': 'new\n' },
    });
    repository.commit('main', { 'same.txt': 'changed on the base\n' });
    const hunk = async (path, line) => (await forge.submitReview(number, comment(path, line))).comments[0].hunk;

    expect(await hunk('a b.txt', 10)).toBe(
      '@@ -7,7 +7,8 @@\n line 7\n line 8\n line 9\n-line 10\n+ten\n+++ more\n line 11\n line 12\n line 13',
    );
    expect(await hunk('a b.txt', 31)).toBe('@@ -26,5 +27,5 @@\n line 26\n line 27\n line 28\n line 29\n line 30');
    expect(await hunk('same.txt', 2)).toBe('@@ -1,2 +1,2 @@\n one\n two');
    expect(await hunk('new.txt', 1)).toBe('@@ -0,0 +1,1 @@\n+new');
    expect((await forge.read(number)).reviews.map(({ author }) => author)).toEqual(Array(4).fill(OPERATOR));
  });

  it('refuses a file or line that is not there, and a pull request that is not open', async () => {
    const { forge, number } = await withPullRequest();
    const places = [
      ['missing.js', 1],
      ['../greet.js', 1],
      ['greet.js', 0],
      ['greet.js', 2],
    ];
    for (const [path, line] of places) {
      await expect(forge.submitReview(number, comment(path, line))).rejects.toBeInstanceOf(Refusal);
    }
    await forge.ensureClosed(number);
    await expect(forge.submitReview(number, comment('greet.js', 1))).rejects.toThrow(/is closed/);
    expect(await forge.feedback(number)).toEqual([]);
  });
});
