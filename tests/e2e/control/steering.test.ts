import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { shellGate } from '../support/gate.ts';
import { ask, bash, call, deliver, finish, held, newsIn, textOf, write } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

const received = (world, issue, count) =>
  until(async () => (await world.card(issue)).comments.filter((comment) => comment.received).length === count);

describe('steering', () => {
  it('refuses a finish that was being written when a comment came', async () => {
    const finishing = held(finish('Too early.'));
    const world = await startWorld({ script: [write('a.txt', 'A\n'), finishing, write('b.txt', 'B\n'), finish()] });
    const issue = await world.ready();
    await finishing.reached;
    await world.comment(issue, 'Add b.txt too.');
    await received(world, issue, 1);
    finishing.release();

    const { branch } = await world.reaches(issue, 'review', 1);
    expect(newsIn(world.model.requests[2])).toMatch(/Not yet.*Add b\.txt too\./s);
    expect(world.repository.files(branch)).toContain('b.txt');
    expect((await world.pull(issue)).body).not.toContain('Too early.');
  });

  it('starts a round for a comment that came during the checks', async () => {
    const check = shellGate();
    const world = await startWorld({ script: deliver, repo: { checks: [check.command] } });
    const issue = await world.ready();
    await check.reached();
    await world.comment(issue, 'One more thing.');
    await received(world, issue, 1);
    check.open();

    expect(await world.reaches(issue, 'review')).toMatchObject({ verification: 'passed', runs: { length: 2 } });
    expect(world.model.requests.map(newsIn)).toEqual([expect.anything(), expect.stringContaining('One more thing.')]);
  });

  it('delivers comments in order and once each, across kill -9 and lost replies', async () => {
    const [first, second] = [held(bash('true')), held(bash('true'))];
    const world = await startWorld({ site: linearAndGitHub, script: [first, second, ask('More?')] });
    const { linear, model } = world;
    for (const name of ['commentCreate', 'issueUpdate', 'reactionCreate']) linear.dropNextReply(name);
    const issue = await world.ready();
    await first.reached;
    await world.comment(issue, 'Remark 1');
    await world.comment(issue, 'Remark 2');
    linear.dropNextReply('Changes');
    await received(world, issue, 2);
    first.release();

    // Two are in the call that is in flight, one is in the inbox, and two are written while Drover is dead.
    await second.reached;
    await world.comment(issue, 'Remark 3');
    await received(world, issue, 3);
    await world.process.stop('SIGKILL');
    await world.comment(issue, 'Remark 4');
    await world.comment(issue, 'Remark 5');
    linear.dropNextReply('commentCreate');
    await world.start();
    await received(world, issue, 5);
    second.release();

    await world.inColumn(issue, 'Needs Input');
    await boardPolls(world);
    expect(textOf(model.requests.at(-1)).match(/(?<=Remark )\d/g)).toEqual(['1', '2', '3', '4', '5']);
    expect(await world.notices(issue)).toEqual([expect.stringContaining('More?')]);
    expect(await world.statuses(issue)).toHaveLength(1);
    expect(linear.issue(issue).moves).toEqual(['In Progress', 'Needs Input']);
    expect(linear.issue(issue).comments.flatMap(({ reactions }) => reactions)).toHaveLength(5);
  });

  it('passes on edits of the title, the description and a comment, once each', async () => {
    const first = held(bash('true'));
    const world = await startWorld({ site: linearAndGitHub, script: [first, ask('More?')] });
    const issue = await world.ready({ description: 'In English.' });
    await first.reached;
    const comment = await world.comment(issue, 'Be formal.');
    await received(world, issue, 1);
    world.linear.editComment(comment, 'Be casual.');
    await world.edit(issue, { title: 'Add a salute', description: 'In French.' });
    await boardPolls(world);
    await world.edit(issue, { priority: 1, labels: ['bug'] });
    await world.comment(issue, 'That is all.');
    await received(world, issue, 2);
    first.release();

    await world.reaches(issue, 'waiting', 1);
    const news = newsIn(world.model.requests[1]);
    for (const words of ['Be formal.', 'Be casual.', 'Add a salute', 'In French.']) {
      expect(news.split(words), words).toHaveLength(2);
    }
  });

  it('keeps one status comment with the phase, the checklist, the cost, the pull request and the next step', async () => {
    const plan = (...statuses) =>
      call('plan', { steps: statuses.map((status, index) => ({ text: `Step ${index + 1}`, status })) });
    const last = held(deliver);
    const usage = { input: 1_000_000, output: 100_000 };
    const world = await startWorld({
      site: linearAndGitHub,
      script: [{ ...plan('done', 'in_progress', 'pending'), usage }, last],
    });
    const issue = await world.ready();
    const status = (words) => until(async () => (await world.statuses(issue)).find((body) => body.includes(words)));
    const running = await status('Step 1');
    expect(running).toMatch(/^\*\*Drover: Running\.\*\* The agent is working\./);
    expect(running).toContain('- [x] Step 1\n- [ ] Step 2 *(now)*\n- [ ] Step 3');
    expect(running).toMatch(/Cost:\*\* \$1\.50 of \$10.*Next:\*\* Comment to steer.*As of \d{4}-/s);

    last.release();
    const inReview = await status('In review');
    const { pull_request } = await world.task(issue);
    expect(inReview).toContain(`${pull_request.url} (checks passed at ${pull_request.head_sha.slice(0, 7)}`);
    expect(inReview).toMatch(/Next:\*\* Submit a review.*move the card to Merging/);
    expect(await world.statuses(issue)).toHaveLength(1);
  });
});
