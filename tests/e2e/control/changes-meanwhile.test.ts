import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, finish, held, textOf, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';

it('starts a queued run under the workflow as it is by then', async () => {
  const world = await createWorld({ script: [write('a.txt', 'a\n'), finish()], prompt: 'Old {{ issue.title }}' });
  const control = await world.start({ role: 'control' });
  const issue = await world.ready();
  const [{ id }] = (await world.reaches(issue, 'queued', 1)).runs;

  world.configure({ permissions: { push: 'ask' } });
  await until(() => control.stdout.includes('Reloaded'));
  await until(async () => JSON.parse(await world.redis.hget(`drover:run:${id}`, 'spec')).permissions.push === 'ask');
  await world.start({ role: 'worker' });
  expect(await world.reaches(issue, 'waiting')).toMatchObject({ reason_code: 'approval', runs: [{ id }] });
});

it('reads the comments that were made while an issue was out of its scope', async () => {
  const world = await startWorld({
    site: linearAndGitHub,
    settings: { tracker: { provider: { assignee: 'me' } } },
    script: [ask('Which?'), ask('Sure?')],
  });
  const issue = await world.ready({ assignee: 'owner' });
  await world.inColumn(issue, 'Needs Input');
  await world.edit(issue, { assignee: 'ada' });
  await world.reaches(issue, 'stopped');

  // It is older than the feed's overlap by the time that the issue is back.
  world.linear.at(world.linear.now() - 600_000, () => world.linear.comment(issue, 'The blue one.'));
  await world.edit(issue, { assignee: 'owner' });
  await world.move(issue, 'Ready');
  await world.reaches(issue, 'waiting', 2);
  expect(textOf(world.model.requests[1])).toContain('The blue one.');
});

it('keeps what it owes the board while its key is refused, and writes it once the key works', async () => {
  const last = held(finish());
  const world = await startWorld({ site: linearAndGitHub, script: [write('a.txt', 'a\n'), last] });
  const issue = await world.ready();
  await world.inColumn(issue, 'In Progress');
  await last.reached;

  const refusal = { status: 401, body: { errors: [{ message: 'No', extensions: { code: 'AUTHENTICATION_ERROR' } }] } };
  for (const mutation of ['attachmentCreate', 'issueUpdate']) world.linear.replaceNextReply(mutation, refusal);
  last.release();
  await world.inColumn(issue, 'In Review');
  expect((await world.card(issue)).links).toHaveLength(1);
  expect(await world.notices(issue)).toEqual([expect.stringContaining('Ready for review')]);
});
