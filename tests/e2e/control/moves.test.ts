import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, bash, deliver, held, issueOf, newsIn, write } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';

describe("a person's move", () => {
  it('to an unmapped column stops the run, and back to ready continues it with its files', async () => {
    const second = held(bash('cat draft.txt'));
    const world = await startWorld({ site: linearAndGitHub, script: [write('draft.txt', 'Half.\n'), second, deliver] });
    const issue = await world.ready();
    await second.reached;
    await world.inColumn(issue, 'In Progress');
    await world.move(issue, 'Backlog');
    expect(await world.reaches(issue, 'stopped')).toMatchObject({ reason_code: 'card_moved' });
    second.release();
    await world.comment(issue, 'Parked for now.');
    await until(async () => /Stopped.*Move the card to Todo/s.test(await world.statuses(issue)));
    await boardPolls(world);
    expect(world.model.requests).toHaveLength(2);
    expect(world.linear.issue(issue).column).toBe('Backlog');

    await world.move(issue, 'Ready');
    const { branch } = await world.reaches(issue, 'review', 2);
    expect(newsIn(world.model.requests[2])).toContain('Parked for now.');
    expect(newsIn(world.model.requests[3])).toContain('Half.');
    expect(world.repository.read(branch, 'draft.txt')).toBe('Half.');
  });

  it('to a terminal column, or to the bin, stops the run and frees its slot', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      script: [held(deliver)],
      settings: { agent: { max_concurrent_agents: 1 } },
    });
    const endings = {
      done: (issue) => world.move(issue, 'Done'),
      canceled: (issue) => world.move(issue, 'Duplicate'),
      stopped: (issue) => world.linear.trash(issue),
    };
    for (const [phase, end] of Object.entries(endings)) {
      const issue = await world.ready();
      await until(() => world.model.requests.map(issueOf).includes(issue));
      await world.inColumn(issue, 'In Progress');
      await end(issue);
      await world.reaches(issue, phase, 1);
    }
    expect(world.repository.branches()).toEqual(['main']);
  });

  it('stands when Drover is about to move the card itself', async () => {
    const question = held(ask('Really?'));
    const world = await createWorld({
      site: linearAndGitHub,
      script: [question],
      settings: { polling: { interval_ms: 3_600_000 } },
    });
    const issue = await world.ready();
    await world.start();
    await world.inColumn(issue, 'In Progress');
    await world.move(issue, 'Backlog');
    question.release();
    await world.reaches(issue, 'stopped');
    expect(world.linear.issue(issue).moves).toEqual(['In Progress', 'Backlog']);
  });
});
