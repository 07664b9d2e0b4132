import { expect, it } from 'vitest';
import { git } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { ask, finish, textOf, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

it('finds its pull requests again when Redis is lost, doubles nothing, and spends nothing unasked', async () => {
  const script = (request) => {
    const text = textOf(request);
    if (text.includes('Ask first') && !text.includes('Go ahead')) return ask('Sure?');
    if (request.messages.at(-1).role === 'tool') return finish('Wrote the file.');
    if (text.includes('Go ahead')) return write('answer.txt', 'text\n');
    return write(text.includes('Add a second file') ? 'second.txt' : 'first.txt', 'text\n');
  };
  const world = await startWorld({ site: linearAndGitHub, script, repo: { setup: 'true' } });
  const { github, repository, model } = world;
  const [reviewed, merged, asking] = [
    await world.ready(),
    await world.ready(),
    await world.ready({ title: 'Ask first' }),
  ];
  const peoples = await world.file({ title: 'A person works on this', column: 'In Progress' });
  const { branch } = await world.reaches(reviewed, 'review');
  await world.comment(reviewed, '@drover status');
  await until(async () => (await world.statuses(reviewed)).length === 2);
  await Promise.all([
    world.inColumn(reviewed, 'In Review'),
    world.inColumn(merged, 'In Review'),
    world.inColumn(asking, 'Needs Input'),
  ]);

  await world.process.stop('SIGKILL');
  github.merge(github.pulls().find((pull) => pull.branch !== branch).number);
  await world.edit(reviewed, { title: 'A title that would give another branch' });
  await world.redis.flushall();
  const callsBefore = model.requests.length;
  await world.start();

  await world.taskOnce(reviewed, (task) => task.phase === 'review' && task.verification === 'passed');
  await world.inColumn(merged, 'Done');
  expect(await world.reaches(asking, 'waiting')).toMatchObject({ reason_code: 'records_lost' });
  expect(model.requests).toHaveLength(callsBefore);
  expect((await world.pull(reviewed)).body).toContain('> Wrote the file.');

  await world.review(reviewed, { verdict: 'request_changes', body: 'Add a second file.' });
  await world.comment(asking, 'Go ahead.');
  await world.reaches(asking, 'review');
  expect(await world.reaches(reviewed, 'review', 2)).toMatchObject({ branch });
  expect(git(repository.path, 'log', '--format=', '--name-only', '-2', branch).split(/\s+/)).toEqual([
    'second.txt',
    'first.txt',
  ]);
  expect(github.pulls()).toHaveLength(3);
  expect(repository.branches()).toHaveLength(4);
  expect(await world.statuses(reviewed)).toHaveLength(2);
  expect(await world.notices(reviewed)).toEqual([
    expect.stringContaining('Ready for review'),
    expect.stringContaining('were lost'),
  ]);
  expect(await world.card(peoples)).toMatchObject({ column: 'In Progress', comments: [] });
});

it("leaves another workflow's issues and pull requests alone on its first start", async () => {
  const world = await startWorld({ site: linearAndGitHub, script: [write('a.txt', 'a\n'), finish()] });
  const theirs = await world.ready();
  await world.inColumn(theirs, 'In Review');
  await world.process.stop();

  world.configure({ redis: { prefix: 'second' }, tracker: { columns: { ready: 'Backlog' } } });
  const ours = await world.file({ title: 'For the second workflow', column: 'Backlog' });
  await world.start();
  await world.inColumn(ours, 'In Review');
  expect((await world.api('GET', '/tasks')).tasks).toMatchObject([{ identifier: ours }]);
});
