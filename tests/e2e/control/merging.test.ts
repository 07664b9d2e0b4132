import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { deliver, newsIn } from '../support/model.ts';
import { forgePolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

async function inReview(rules = {}) {
  const world = await startWorld({ site: linearAndGitHub, script: deliver });
  world.github.protect(rules);
  const issue = await world.ready();
  await world.inColumn(issue, 'In Review');
  const told = (pattern) => until(async () => (await world.notices(issue)).some((body) => pattern.test(body)));
  return { world, issue, told, pull: () => world.github.pulls().at(-1) };
}

describe('the end of a pull request', () => {
  it('says once what blocks the merge, and merges when the approval comes', async () => {
    const { world, issue, told, pull } = await inReview({ approvals: 1 });
    await world.move(issue, 'Merging');
    await told(/cannot be merged yet.*approving review/);
    expect(await world.task(issue)).toMatchObject({ phase: 'merging', reason_code: 'merge_blocked' });
    expect(pull().state).toBe('open');

    world.github.dropNextReply('pulls/merge');
    await world.review(issue, { verdict: 'approve' });
    await world.inColumn(issue, 'Done');
    expect(pull().state).toBe('merged');
    expect(await world.notices(issue)).toHaveLength(2);
    expect(world.model.requests).toHaveLength(1);
  });

  it('needs a fresh move after a push, and verifies that push', async () => {
    const { world, issue, told, pull } = await inReview({ approvals: 1 });
    await world.move(issue, 'Merging');
    await told(/cannot be merged yet/);
    const pushed = world.repository.commit(pull().branch, { 'late.txt': 'Nobody has seen this.\n' });
    await world.review(issue, { verdict: 'approve' });
    await told(/branch has changed.*move the card to Merging again/s);
    await world.inColumn(issue, 'In Review');
    await world.taskOnce(issue, (task) => task.pull_request.head_sha === pushed && task.verification === 'passed');
    expect(pull().state).toBe('open');

    await world.move(issue, 'Merging');
    await world.inColumn(issue, 'Done');
    expect(world.repository.files('main')).toContain('late.txt');
    expect(world.model.requests).toHaveLength(1);
  });

  it('joins the merge queue once, and is done when its turn comes', async () => {
    const { world, issue, pull } = await inReview({ mergeQueue: true });
    const calls = (name) => world.github.requests.filter(({ operation }) => operation === name).length;
    await world.move(issue, 'Merging');
    await world.taskOnce(issue, ({ reason }) => reason.includes('merge queue'));
    const looks = calls('MergeState');
    await until(() => calls('MergeState') > looks);
    expect(pull()).toMatchObject({ state: 'open', queued: true });

    world.github.merge(1);
    await world.inColumn(issue, 'Done');
    expect([calls('Enqueue'), calls('pulls/merge')]).toEqual([1, 0]);
    expect(await world.notices(issue)).toHaveLength(1);
  });

  it('waits when it is closed unmerged, goes on when it is reopened or replaced, and is closed by cancelling', async () => {
    const { world, issue, pull } = await inReview();
    const { github, model } = world;
    github.close(1);
    await world.inColumn(issue, 'Needs Input');
    await forgePolls(world);
    expect(await world.task(issue)).toMatchObject({ reason_code: 'pull_request_closed', runs: [expect.anything()] });
    github.reopen(1);
    await world.inColumn(issue, 'In Review');

    github.close(1);
    await world.inColumn(issue, 'Needs Input');
    await world.comment(issue, 'Try it another way.');
    await world.inColumn(issue, 'In Review');
    expect(newsIn(model.requests[1])).toContain('Try it another way.');
    expect(pull()).toMatchObject({ number: 2, state: 'open' });

    await world.move(issue, 'Canceled');
    await world.taskOnce(issue, (task) => task.phase === 'canceled' && task.pull_request.state === 'closed');
    expect(github.pulls().map(({ state }) => state)).toEqual(['closed', 'closed']);
    expect((await world.card(issue)).column).toBe('Canceled');
    expect(model.requests).toHaveLength(2);
  });
});
