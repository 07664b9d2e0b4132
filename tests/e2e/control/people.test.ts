import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, deliver, newsIn, textOf } from '../support/model.ts';
import { boardPolls, forgePolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

describe('who is heard', () => {
  it('by default: members, and no stranger, guest or bot', async () => {
    const world = await startWorld({ site: linearAndGitHub, script: [ask('Which colour?'), deliver, deliver] });
    const { github, model } = world;
    const issue = await world.file({ title: 'Paint it' });
    await world.comment(issue, 'Unwanted, from before the start.', { by: 'guest' });
    await world.comment(issue, 'Use oil paint.', { by: 'grace' });
    await world.move(issue, 'Ready');
    await world.reaches(issue, 'waiting');
    expect(newsIn(model.requests[0])).toContain('Use oil paint.');

    for (const by of ['guest', 'app', 'bot', 'external', 'deleted']) {
      await world.comment(issue, `Unwanted, from ${by}.\n\n@drover stop`, { by });
    }
    await boardPolls(world);
    expect(await world.task(issue)).toMatchObject({ phase: 'waiting', runs: [expect.anything()] });
    await world.comment(issue, 'Green.', { by: 'ada' });
    await world.reaches(issue, 'review', 2);

    for (const by of ['stranger', 'ci[bot]']) {
      github.comment(1, 'Unwanted.\n\n@drover stop', { by });
      await world.review(issue, { by, verdict: 'request_changes', body: '@drover do something unwanted' });
    }
    await forgePolls(world);
    expect(await world.task(issue)).toMatchObject({ phase: 'review', runs: { length: 2 } });
    await world.review(issue, { body: 'A darker green.' });
    await world.reaches(issue, 'review', 3);
    expect(textOf(model.requests[2])).not.toMatch(/unwanted/i);
    const { comments } = await world.card(issue);
    expect(comments.filter(({ received }) => received).map(({ body }) => body)).toEqual(['Green.']);
  });

  it('with permissions.people: those listed, guests and bots included, and no other member', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      settings: { permissions: { people: ['ada@example.com', 'guest', 'ci[bot]'] } },
      script: [ask('Which colour?'), deliver, deliver],
    });
    const { github, model } = world;
    const issue = await world.file({ title: 'Paint it' });
    await world.move(issue, 'Ready', { by: 'grace' });
    await until(async () => /Grace is not in `permissions.people`/.test(await world.notices(issue)));
    expect(await world.task(issue)).toMatchObject({ phase: 'stopped', reason_code: 'not_allowed', runs: [] });

    await world.comment(issue, '@drover retry', { by: 'ada' });
    await world.reaches(issue, 'waiting', 1);
    await world.comment(issue, 'Unwanted.', { by: 'grace' });
    await world.comment(issue, 'Green.', { by: 'guest' });
    await world.reaches(issue, 'review', 2);
    await world.review(issue, { body: 'Unwanted.' });
    await world.review(issue, { by: 'ci[bot]', body: 'The contrast is low.' });
    await world.reaches(issue, 'review', 3);
    expect(textOf(model.requests[2])).toMatch(/Green\..*The contrast is low\./s);
    expect(textOf(model.requests[2])).not.toContain('Unwanted');

    await world.inColumn(issue, 'In Review');
    await world.move(issue, 'Merging', { by: 'grace' });
    await until(async () => (await world.notices(issue)).filter((body) => body.includes('Grace')).length === 2);
    await forgePolls(world);
    expect(github.pulls()[0].state).toBe('open');
  });
});
