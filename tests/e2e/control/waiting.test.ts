import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, bash, deliver, newsIn, together, write } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

/** A chat service's webhook, which answers with each of `statuses` and then with 200. */
async function startWebhook(statuses) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const status = statuses.shift() ?? 200;
    posts.push({ status, type: request.headers['content-type'], ...(await json(request)) });
    response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/hooks/secret-path`, posts };
}

describe('waiting for a person', () => {
  it('long-wait: no run through a restart and 50 polls, then exactly one, with the same files', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      settings: { polling: { interval_ms: 50 } },
      script: [together(write('draft.txt', 'Half done.\n'), ask('Which colour?')), bash('cat draft.txt'), deliver],
    });
    const issue = await world.ready();
    await world.inColumn(issue, 'Needs Input');
    await world.process.stop();
    await world.start();
    await boardPolls(world, 50);
    expect(await world.task(issue)).toMatchObject({ phase: 'waiting', runs: [expect.anything()] });
    expect(world.model.requests).toHaveLength(1);

    world.linear.advanceClock(3 * 24 * 3_600_000);
    await world.comment(issue, 'Green.');
    await world.reaches(issue, 'review');
    await boardPolls(world);
    expect((await world.task(issue)).runs).toHaveLength(2);
    expect(world.model.requests.slice(1).map(newsIn)).toEqual([
      expect.stringContaining('Green.'),
      expect.stringContaining('Half done.'),
    ]);
    expect(await world.notices(issue)).toEqual([
      expect.stringContaining('Which colour?'),
      expect.stringContaining('Ready for review'),
    ]);
  });

  it('ping-pong: the breaker ends an exchange with a bot and says so, and a move to ready goes on', async () => {
    const world = await startWorld({ site: linearAndGitHub, script: () => ask('Are you sure?') });
    const issue = await world.ready();
    let answered = 0;
    const answerUntil = (isOver) =>
      until(async () => {
        const notices = await world.notices(issue);
        while (answered < notices.length) await world.comment(issue, `Thanks! (${++answered})`, { by: 'ada' });
        return isOver(notices);
      });
    await answerUntil((notices) => notices.some((body) => body.includes('stopped answering')));
    await boardPolls(world);

    expect(await world.notices(issue)).toEqual([
      ...Array(8).fill(expect.stringContaining('Are you sure?')),
      expect.stringMatching(/stopped answering.*Move the card to Todo/s),
    ]);
    expect(world.model.requests).toHaveLength(8);

    await world.inColumn(issue, 'Needs Input');
    await world.move(issue, 'Ready');
    await world.reaches(issue, 'waiting', 9);
    expect(newsIn(world.model.requests[8])).toMatch(/Thanks! \(8\).*Thanks! \(9\)/s);
  });

  it('tells notify.url once for each need, through its outage, and goes on if it is gone', async () => {
    const webhook = await startWebhook([503, 200, 200, 404]);
    const world = await startWorld({
      settings: { notify: { url: '$WEBHOOK' } },
      env: { WEBHOOK: webhook.url },
      script: [ask('Which colour?'), deliver, ask('Which size?')],
    });
    const issue = await world.ready({ title: 'Paint <!channel> & co' });
    await world.inColumn(issue, 'Needs Input');
    await world.comment(issue, 'Green.');
    const { pull_request } = await world.reaches(issue, 'review');
    await world.comment(issue, '@drover make it bigger');
    await until(() => world.process.stdout.includes('`notify.url` answered 404'));
    await world.inColumn(issue, 'Needs Input');

    const post = (status, headline) => ({
      status,
      type: 'application/json',
      text: `${issue}: Paint &lt;!channel&gt; &amp; co\n${headline}`,
    });
    expect(webhook.posts).toEqual([
      post(503, 'The agent asked a question.'),
      post(200, 'The agent asked a question.'),
      post(200, `Ready for review: ${pull_request.url}`),
      post(404, 'The agent asked a question.'),
    ]);
    expect(world.process.stdout).not.toContain('secret-path');
  });
});
