import { expect, it } from 'vitest';
import { keysFor } from '../../../adapters/redis/keys.ts';
import { createRepository, git } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { ask, bash, finish, held, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';
import { newsFor, recorded, settles } from './support.ts';

/** A round whose last model call is in flight, with `late.txt` written. The worker is a process of its own. */
async function midRound() {
  const lastStep = held(finish('Added the late file.'));
  const world = await createWorld({
    site: linearAndGitHub,
    script: [write('early.txt', 'Early\n'), finish(), write('late.txt', 'Late\n'), lastStep],
  });
  const [control] = await Promise.all([world.start({ role: 'control' }), world.start({ role: 'worker' })]);
  const issue = await world.ready();
  const { branch, runs } = await settles(world, issue, 'review');
  await world.review(issue, { verdict: 'request_changes', body: 'One more file.' });
  await lastStep.reached;
  const { id } = (await world.task(issue)).runs[runs.length];

  /** The merge comes while control is down, so the worker goes on to its push knowing nothing of it. */
  async function mergeUnnoticed(options) {
    await control.stop();
    world.github.merge(1, options);
    lastStep.release();
    await until(() => world.redis.hexists(keysFor('drover').run(id), 'ended'));
    await world.start({ role: 'control' });
  }
  return { world, issue, branch, lastStep, mergeUnnoticed };
}

async function lateWorkNotice(world, issue) {
  await settles(world, issue, 'done', 2);
  return until(async () => (await world.notices(issue)).find((notice) => notice.includes('middle of a round')));
}

async function expectRecovery(world, issue, branch) {
  expect(await lateWorkNotice(world, issue)).toContain('The late work is kept. Move the card to Todo');
  await world.move(issue, 'Ready');
  expect(await settles(world, issue, 'review', 3)).toMatchObject({ branch: `${branch}-v2`, verification: 'passed' });
  const { path } = world.repository;
  expect(git(path, 'log', '--format=%P', '--name-only', `main..${branch}-v2`)).toBe(
    `${world.repository.head('main')}\n\nlate.txt`,
  );
  expect(world.github.pulls().map(({ state }) => state)).toEqual(['merged', 'open']);
}

it('merge-race: a deleted branch is not revived by the push, and a move to ready recovers the late work', async () => {
  const { world, issue, branch, mergeUnnoticed } = await midRound();
  await mergeUnnoticed({ deleteBranch: true });
  await expectRecovery(world, issue, branch);
  expect(world.repository.branches()).toEqual([`${branch}-v2`, 'main']);
});

it('merge-race: a branch that is kept is left alone, and a move to ready recovers the late work', async () => {
  const { world, issue, branch, lastStep } = await midRound();
  const merged = world.repository.head(branch);
  world.github.merge(1);
  await world.reaches(issue, 'done');
  lastStep.release();
  await expectRecovery(world, issue, branch);
  expect(world.repository.head(branch)).toBe(merged);
});

it('merge-race: late work that reached a kept branch is named by its commit', async () => {
  const { world, issue, branch, mergeUnnoticed } = await midRound();
  await mergeUnnoticed({ deleteBranch: false });
  expect(await lateWorkNotice(world, issue)).toContain(`kept as commit ${world.repository.head(branch)}`);
  expect(world.repository.read(branch, 'late.txt')).toBe('Late');
});

it('false-fix: markers that are left and a merge that is aborted both go back to the agent', async () => {
  const world = await startWorld({
    repository: createRepository({ 'greeting.txt': 'TBD\n' }, { base: 'develop' }),
    script: [
      write('greeting.txt', 'Hello\n'),
      finish(),
      finish('I resolved the conflict.'),
      ask('Which greeting?'),
      bash('git merge --abort && git status --short'),
      finish('I really resolved it.'),
      bash('git merge origin/develop; echo Hello and welcome >greeting.txt'),
      finish('Kept both.'),
    ],
  });
  const { repository } = world;
  const issue = await world.ready();
  const { branch } = await settles(world, issue, 'review');
  const before = repository.head(branch);
  // The workflow file is the base's change, so it needs no approval.
  const base = repository.commit('develop', { 'greeting.txt': 'Welcome\n', '.github/workflows/ci.yml': 'on: push\n' });

  await settles(world, issue, 'waiting', 2);
  expect(repository.head(branch)).toBe(before);
  await world.comment(issue, 'Both.');
  expect(await settles(world, issue, 'review', 3)).toMatchObject({ verification: 'passed' });

  const news = newsFor(world);
  expect(news[2]).toMatch(/merge of origin\/develop.*- greeting\.txt/s);
  expect(news[3]).toMatch(/still hold conflict markers.*greeting\.txt/s);
  expect(news[5]).toBe('[No output.]');
  expect(news[6]).toMatch(/develop, is not merged in.*git merge origin\/develop/s);
  expect(git(repository.path, 'log', '-1', '--format=%P', branch)).toBe(`${before} ${base}`);
  expect(git(repository.path, 'diff', '--name-only', 'develop', branch)).toBe('greeting.txt');
  expect(repository.read(branch, 'greeting.txt')).toBe('Hello and welcome');
  expect(await recorded(world, issue, 'committed')).toHaveLength(2);
});
