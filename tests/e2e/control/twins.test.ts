import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { deliver } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld } from '../support/world.ts';

it('twins: two processes make one run and one pull request, though the issue stays open after the merge', async () => {
  const world = await createWorld({
    site: linearAndGitHub,
    script: deliver,
    // Drover moves no card here, so every poll finds the issue ready.
    settings: { tracker: { columns: { working: null, needs_input: null, review: null, done: null } } },
  });
  const { github, linear, model } = world;
  const issue = await world.ready();
  const twins = await Promise.all([world.start(), world.start()]);
  await world.reaches(issue, 'review');
  github.merge(1, { deleteBranch: true });
  await world.reaches(issue, 'done');

  await twins[0].stop();
  await world.edit(issue, { description: 'A poll that reports the issue again starts nothing.' });
  await boardPolls(world);
  await until(async () => (await world.statuses(issue))[0].includes('Drover: Done'));
  expect(linear.issue(issue)).toMatchObject({ column: 'Todo', moves: [] });
  expect(await world.task(issue)).toMatchObject({ phase: 'done', runs: [expect.anything()] });
  expect(model.requests).toHaveLength(1);
  expect(github.pulls()).toHaveLength(1);
  expect(world.repository.branches()).toEqual(['main']);
  expect(await world.statuses(issue)).toHaveLength(1);
  expect(await world.notices(issue)).toEqual([expect.stringContaining('Ready for review')]);
});
