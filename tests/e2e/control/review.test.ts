import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { deliver, finish, held, newsIn, textOf, together, write } from '../support/model.ts';
import { boardPolls, forgePolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

const LINES = [1, 2, 3, 4, 5];
const writePoem = together(write('poem.txt', LINES.map((line) => `Verse ${line}\n`).join('')), finish());

async function inReview(script) {
  const world = await startWorld({ site: linearAndGitHub, script });
  const issue = await world.ready();
  await world.inColumn(issue, 'In Review');
  return { world, issue };
}

describe('review', () => {
  it('quiet-review: a day of green checks, chat and approval costs no run and no write', async () => {
    const { world, issue } = await inReview(deliver);
    const { github, linear, model } = world;
    await until(async () => (await world.statuses(issue))[0].includes('In review'));
    const writes = () => [
      ...linear.requests.filter(({ type }) => type === 'mutation'),
      ...github.requests.filter(({ method, route }) => method !== 'GET' && route !== 'POST /graphql'),
    ];
    const before = writes();

    github.setCheck(github.pulls()[0].headSha, { name: 'unit', conclusion: 'success' });
    github.comment(1, 'I will look tomorrow.');
    linear.advanceClock(24 * 3_600_000);
    await world.review(issue, { verdict: 'approve', body: 'Fine by me.' });
    await forgePolls(world, 10);
    expect(writes()).toEqual(before);
    // Only a run has a sandbox.
    expect(await world.task(issue)).toMatchObject({ reason_code: 'review', runs: [expect.anything()] });
    expect(model.requests).toHaveLength(1);

    // What was said meanwhile rides along with the next round.
    await world.comment(issue, 'No hurry.');
    await boardPolls(world);
    expect(model.requests).toHaveLength(1);
    await world.review(issue, { verdict: 'approve', body: 'But @drover should add a test.' });
    await world.reaches(issue, 'review', 2);
    expect(newsIn(model.requests[1])).toMatch(/look tomorrow.*Fine by me.*No hurry.*should add a test/s);
  });

  it('draft-review: nothing until it is submitted, then one round that answers all five threads', async () => {
    const answerEach = (request) => {
      const threads = [...newsIn(request).matchAll(/poem\.txt:(\d) \(thread (\S+)\)/g)];
      const replies = threads.map(([, line, thread]) => ({ thread, body: `Reworded verse ${line}.` }));
      return together(write('poem.txt', 'Better.\n'), finish('Reworded.', { replies }));
    };
    const { world, issue } = await inReview([writePoem, answerEach]);
    const { github, model } = world;
    const comments = LINES.map((line) => ({ path: 'poem.txt', line, body: `Remark ${line}` }));
    const review = await world.review(issue, { comments, pending: true });
    // Other news makes Drover read the pull request's comments while the draft is there.
    github.comment(1, 'Reading it now.');
    await forgePolls(world);
    expect(model.requests).toHaveLength(1);

    github.submitReview(review, 'request_changes');
    await world.reaches(issue, 'review', 2);
    await forgePolls(world);
    expect(model.requests).toHaveLength(2);
    for (const line of LINES) {
      expect(newsIn(model.requests[1])).toMatch(
        new RegExp(`poem\\.txt:${line} [^#]*\\+Verse ${line}[^#]*Remark ${line}`),
      );
    }
    expect(github.pulls()[0].threads.map((thread) => thread.comments.map(({ body }) => body))).toEqual(
      LINES.map((line) => [`Remark ${line}`, expect.stringContaining(`Reworded verse ${line}.`)]),
    );
    expect(github.pulls()[0].requestedReviewers).toEqual(['reviewer']);
  });

  it("is steered by the keys' owner, never by Drover's own words under that name", async () => {
    const { world, issue } = await inReview([writePoem, deliver, deliver, deliver]);
    const { github, linear, model } = world;
    await world.review(issue, { by: 'owner', comments: [{ path: 'poem.txt', line: 1, body: 'Too plain.' }] });
    await world.reaches(issue, 'review', 2);
    github.comment(1, '@drover add a title', { by: 'owner' });
    await world.reaches(issue, 'review', 3);
    const announcement = linear.issue(issue).comments.find(({ body }) => body.includes('Ready for review'));
    await world.comment(issue, 'Sign it too.', { by: 'owner', parent: announcement.id });
    await world.reaches(issue, 'review', 4);
    await Promise.all([boardPolls(world), forgePolls(world)]);

    expect(model.requests.slice(1).map(newsIn)).toEqual(
      ['Too plain.', 'add a title', 'Sign it too.'].map((words) => expect.stringContaining(words)),
    );
    expect(textOf(model.requests[3]).match(/owner (reviewed|commented)/gi)).toHaveLength(3);
    expect(github.pulls()[0].requestedReviewers).toEqual([]);
    expect(await world.notices(issue)).toEqual([
      expect.stringContaining('Ready for review'),
      expect.stringContaining('Done.'),
    ]);
  });

  it("is neither started nor stopped by the moves of Linear's automation, but is started by a move to ready", async () => {
    const round = held(deliver);
    const { world, issue } = await inReview([deliver, round]);
    const { linear, model } = world;
    await world.move(issue, 'In Progress', { by: 'bot' });
    await boardPolls(world);
    expect(await world.task(issue)).toMatchObject({ phase: 'review', runs: [expect.anything()] });

    await world.move(issue, 'Ready');
    await round.reached;
    await world.inColumn(issue, 'In Progress');
    await world.move(issue, 'In Review', { by: 'bot' });
    await boardPolls(world);
    expect(await world.task(issue)).toMatchObject({ phase: 'running' });
    round.release();
    await world.reaches(issue, 'review', 2);
    await boardPolls(world);
    expect(model.requests).toHaveLength(2);
    expect(linear.issue(issue).moves.slice(-4)).toEqual(['In Progress', 'Todo', 'In Progress', 'In Review']);
  });
});
