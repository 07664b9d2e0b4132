import { expect, it } from 'vitest';
import { createRepository, git } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { bash, finish, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { newsFor, noticesOnce, recorded, settles } from './support.ts';

async function worldInReview() {
  const world = await startWorld({
    repository: createRepository({ 'greeting.txt': 'TBD\n' }),
    repo: { checks: ['test ! -e broken'] },
    script: [write('greeting.txt', 'Hello\n'), finish()],
  });
  const issue = await world.ready();
  const { branch } = await settles(world, issue, 'review');
  async function round(...steps) {
    world.model.steps.push(...steps);
    const runs = (await world.task(issue)).runs.length + 1;
    await world.review(issue, { verdict: 'request_changes', body: 'Again, please.' });
    return settles(world, issue, 'review', runs);
  }
  return { world, repository: world.repository, issue, branch, round };
}

it('verifies a commit that is pushed in review with no model call, and tells the agent of it later', async () => {
  const { world, repository, issue, branch, round } = await worldInReview();
  const verdictOn = (sha, verification) =>
    world.taskOnce(issue, (task) => task.pull_request.head_sha === sha && task.verification === verification);

  const bad = repository.commit(branch, { broken: '' });
  await verdictOn(bad, 'failed');
  expect((await noticesOnce(world, issue, 2))[1]).toContain(`The checks fail on ${bad.slice(0, 7)}`);
  const good = repository.commit(branch, { broken: null, 'theirs.txt': 'Theirs\n' });
  await verdictOn(good, 'passed');
  await until(async () => (await world.pull(issue)).body.includes(`**Verified.** Drover ran the checks on ${good}`));
  expect(world.model.requests).toHaveLength(2);

  await round(bash('cp theirs.txt ours.txt'), finish());
  expect(newsFor(world)[2]).toContain(`People have changed the branch, which is now at ${good}`);
  expect(git(repository.path, 'rev-parse', `${branch}^`)).toBe(good);
  expect(repository.read(branch, 'ours.txt')).toBe('Theirs');
});

it('keeps commits that are pushed during a round, and brings back none that were forced away', async () => {
  const { world, repository, issue, branch, round } = await worldInReview();
  const first = repository.head(branch);
  let theirs = null;
  const whileTheyPush = (push) => () => {
    theirs = push();
    return finish();
  };
  async function expectVerifiedOnTopOfTheirs(task) {
    const head = repository.head(branch);
    expect(git(repository.path, 'log', '-1', '--format=%P', head)).toBe(theirs);
    expect(task).toMatchObject({ verification: 'passed', pull_request: { head_sha: head } });
    expect((await recorded(world, issue, 'check')).at(-1)).toMatchObject({ sha: head, result: 'passed' });
  }

  const clean = whileTheyPush(() => repository.commit(branch, { 'theirs.txt': 'Theirs\n' }));
  await expectVerifiedOnTopOfTheirs(await round(write('ours.txt', 'Ours\n'), clean));
  expect(repository.files(branch)).toEqual(['greeting.txt', 'ours.txt', 'theirs.txt']);
  expect(world.model.requests).toHaveLength(4);

  const conflicting = whileTheyPush(() => repository.commit(branch, { 'greeting.txt': 'Hi\n' }));
  await expectVerifiedOnTopOfTheirs(
    await round(write('greeting.txt', 'Hey\n'), conflicting, finish(), write('greeting.txt', 'Hi, hey\n'), finish()),
  );
  expect(newsFor(world)[6]).toMatch(/remote branch has new commits.*conflict:\s+- greeting\.txt/s);
  expect(newsFor(world)[7]).toContain('still hold conflict markers');
  expect(repository.read(branch, 'greeting.txt')).toBe('Hi, hey');

  const forced = whileTheyPush(() => {
    git(repository.path, 'update-ref', `refs/heads/${branch}`, first);
    return first;
  });
  await expectVerifiedOnTopOfTheirs(await round(write('last.txt', 'Last\n'), forced));
  expect(repository.files(branch)).toEqual(['greeting.txt', 'last.txt']);
  expect(repository.read(branch, 'greeting.txt')).toBe('Hello');
});
