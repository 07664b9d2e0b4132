import { describe, expect, it } from 'vitest';
import { WATCH_BATCH } from '../../../core/ports/forge.ts';
import { git } from '../../support/repository.ts';
import { githubWorld, withBranch, withPullRequest } from './github-world.ts';

const range = (length) => Array.from({ length }, (_, index) => index + 1);

describe('watching', () => {
  it('keeps 200 pull requests within a fifth of the hourly limits', async () => {
    const { forge, github, repository, headSha } = await withBranch();
    const branches = range(200).map((number) => `drover/many-${number}`);
    git(repository.path, 'fetch', '.', ...branches.map((branch) => `${headSha}:refs/heads/${branch}`));
    const numbers = github.open(...branches);
    for (const job of range(20)) github.setCheck(headSha, { name: `job ${job}`, conclusion: 'success' });
    github.setCheck(headSha, { name: 'test', conclusion: 'failure' });

    const pulls = [];
    while (pulls.length < 200) pulls.push(...(await forge.watch(numbers.slice(pulls.length).slice(0, WATCH_BATCH))));

    expect(pulls.map((pull) => [pull.number, pull.failingChecks])).toEqual(numbers.map((number) => [number, ['test']]));
    expect(github.requests.map(({ route }) => route)).toEqual(Array(4).fill('POST /graphql'));
    const pointsPerCall = github.graphqlPoints / 4;
    expect(pointsPerCall * (3600 / 5)).toBeLessThanOrEqual(5000 / 5);
  });

  it('follows what people do', async () => {
    const { github, headSha, current } = await withPullRequest();
    github.close(1);
    expect((await current()).state).toBe('closed');
    github.reopen(1);
    expect((await current()).state).toBe('open');
    github.merge(1, { deleteBranch: true });
    expect(await current()).toMatchObject({ state: 'merged', headSha });
  });

  it('claims no conflict while GitHub does not know', async () => {
    const { repository, current } = await withPullRequest();
    repository.commit(repository.base, { 'list.txt': 'other\n' });
    expect([(await current()).conflicted, (await current()).conflicted]).toEqual([false, true]);
  });

  it('does not pin the faults of the old head on one that was just pushed', async () => {
    const { github, repository, content, headSha, current } = await withPullRequest();
    repository.commit(repository.base, { 'list.txt': 'other\n' });
    github.setCheck(headSha, { name: 'test', conclusion: 'failure' });
    await current();
    expect(await current()).toMatchObject({ conflicted: true, failingChecks: ['test'] });

    github.setLagging(true);
    const pushed = repository.commit(content.branch, { 'list.txt': 'other\n' });
    expect(await current()).toMatchObject({ headSha: pushed, conflicted: false, failingChecks: [] });
  });
});

describe('failing checks', () => {
  it('counts failed check runs and statuses, and nothing else', async () => {
    const { github, headSha, current } = await withPullRequest();
    const harmless = ['success', 'cancelled', 'skipped', 'neutral', 'stale', 'action_required', null];
    for (const conclusion of ['timed_out', 'failure', 'startup_failure', ...harmless]) {
      github.setCheck(headSha, { name: `run ${conclusion}`, conclusion });
    }
    for (const state of ['failure', 'error', 'pending', 'success']) {
      github.setStatus(headSha, { name: `a ${state}`, state });
    }
    expect((await current()).failingChecks).toEqual([
      'a error',
      'a failure',
      'run failure',
      'run startup_failure',
      'run timed_out',
    ]);
  });

  it('lets a re-run supersede a failure, but not a namesake in another workflow', async () => {
    const { github, headSha, current } = await withPullRequest();
    github.setCheck(headSha, { name: 'test', conclusion: 'failure' });
    github.setCheck(headSha, { name: 'test', conclusion: 'success', workflow: 'Docs' });
    expect((await current()).failingChecks).toEqual(['test']);
    github.setCheck(headSha, { name: 'test', conclusion: 'success' });
    expect((await current()).failingChecks).toEqual([]);
  });

  it('finds a failure beyond the first hundred, and pays for that only when something changes', async () => {
    const { github, headSha, current, calls } = await withPullRequest();
    for (const job of range(230)) github.setCheck(headSha, { name: `job ${job}`, conclusion: 'success' });
    expect((await current()).failingChecks).toEqual([]);
    expect(calls('CommitChecks')).toHaveLength(0);

    github.setCheck(headSha, { name: 'last', conclusion: 'failure' });
    expect([(await current()).failingChecks, (await current()).failingChecks]).toEqual([['last'], ['last']]);
    expect(calls('CommitChecks')).toHaveLength(3);

    github.setCheck(headSha, { name: 'last', conclusion: 'success' });
    expect((await current()).failingChecks).toEqual([]);
  });

  it('watches the rest when the token may not read check runs', async () => {
    const { forge, github, headSha, current } = await withPullRequest({ readsChecks: false });
    github.setCheck(headSha, { name: 'hidden', conclusion: 'failure' });
    github.setStatus(headSha, { name: 'deploy', state: 'failure' });
    expect(await current()).toMatchObject({ state: 'open', failingChecks: ['deploy'] });
    expect(await forge.ciFailures(await current())).toMatchObject([{ name: 'deploy' }]);
  });

  it('makes no request to watch nothing', async () => {
    const { forge, github } = await githubWorld();
    await forge.watch([]);
    expect(github.requests).toEqual([]);
  });
});
