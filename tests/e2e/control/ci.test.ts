import { describe, expect, it } from 'vitest';
import { CAUSE, noisyLog } from '../../adapters/forges/noisy-log.ts';
import { until } from '../../support/until.ts';
import { deliver, newsIn } from '../support/model.ts';
import { forgePolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

const RED = { name: 'unit', conclusion: 'failure', step: 'Run npm test', log: 'Error: 1 is not 2\n' };

async function inReview(settings) {
  const world = await startWorld({ site: linearAndGitHub, script: deliver, settings });
  const issue = await world.ready();
  const { branch } = await world.reaches(issue, 'review');
  return { world, issue, head: () => world.repository.head(branch) };
}

describe('failing CI', () => {
  it('cap: three rounds and one notice, whatever polls and restarts follow, until a person asks for more', async () => {
    const { world, issue, head } = await inReview({ budget: { rounds: 3 }, polling: { interval_ms: 100 } });
    for (const runs of [2, 3, 4]) {
      world.github.setCheck(head(), RED);
      await world.reaches(issue, 'review', runs);
    }
    world.github.setCheck(head(), RED);
    expect(await world.reaches(issue, 'waiting')).toMatchObject({ reason_code: 'round_limit' });
    await world.inColumn(issue, 'Needs Input');

    await forgePolls(world, 20);
    await world.process.stop();
    await world.start();
    // Someone runs the job again, and it fails again.
    world.github.setCheck(head(), RED);
    await forgePolls(world);
    expect(world.model.requests).toHaveLength(4);
    expect(await world.notices(issue)).toEqual([
      expect.stringContaining('Ready for review'),
      expect.stringMatching(/CI fails.*3 rounds.*@drover retry/s),
    ]);

    await world.comment(issue, '@drover retry');
    await world.reaches(issue, 'review', 5);
    expect(newsIn(world.model.requests[4])).toContain('Error: 1 is not 2');
  });

  it('deep-log: the agent gets the job, the step and the cause, and a failing commit status too', async () => {
    const { world, issue, head } = await inReview();
    world.github.setCheck(head(), { ...RED, log: noisyLog() });
    await world.reaches(issue, 'review', 2);
    const told = newsIn(world.model.requests[1]);
    expect(told).toMatch(/## .*unit.*Failing step: Run npm test/s);
    expect(told).toContain(CAUSE.join('\n'));
    expect(told.length).toBeLessThan(15_000);

    world.github.setStatus(head(), { name: 'coverage', state: 'failure', description: 'Coverage fell by 3%' });
    await world.reaches(issue, 'review', 3);
    expect(newsIn(world.model.requests[2])).toMatch(/coverage.*Coverage fell by 3%/s);
  });

  it('red-base: it is said once and never repaired, while a failure of its own still is', async () => {
    const { world, issue, head } = await inReview();
    const { github, model, repository } = world;
    github.setCheck(repository.head('main'), RED);
    github.setCheck(head(), RED);
    await until(async () => (await world.notices(issue)).length === 2);
    await forgePolls(world);
    expect(model.requests).toHaveLength(1);

    github.setCheck(head(), { ...RED, name: 'lint', log: 'Error: a semicolon is missing\n' });
    await world.reaches(issue, 'review', 2);
    expect(newsIn(model.requests[1])).toContain('a semicolon is missing');
    expect(newsIn(model.requests[1])).not.toContain('1 is not 2');

    github.setCheck(head(), RED);
    await forgePolls(world);
    expect(model.requests).toHaveLength(2);
    expect(await world.notices(issue)).toEqual([
      expect.stringContaining('Ready for review'),
      expect.stringMatching(/CI fails on the base branch too.*unit/s),
    ]);
  });
});
