import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, call, deliver, finish, newsIn, textOf, together, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';
import { noticesOnce, settles } from './support.ts';

const png = (text) => Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), Buffer.from(text)]);

it("screenshot: the agent sees the issue's images, parent and blockers, and never the board's key", async () => {
  const asked = [];
  const elsewhere = createServer((request, response) => response.end(png(`${asked.push(request.url)}`)));
  await new Promise((resolve) => elsewhere.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => elsewhere.close());
  const world = await startWorld({ site: linearAndGitHub, script: [ask('Which button?'), deliver] });
  const { linear, model } = world;
  const [first, second] = [png('first'), png('second')];
  const description = [
    `![The bug](${linear.upload(first)})`,
    `![A log](${linear.upload(Buffer.from('text'))})`,
    `![A poster](${linear.upload(png('a'.repeat(5 * 2 ** 20)))})`,
    `![Elsewhere](http://127.0.0.1:${elsewhere.address().port}/a.png)`,
  ].join('\n\n');
  const parent = await world.file({ title: 'New checkout', description: 'The whole plan.', column: 'Backlog' });
  const blocker = await world.file({ title: 'Add the API', description: 'It is at /pay.', column: 'Done' });
  const issue = await world.ready({ description, parent, blockedBy: [blocker] });
  await settles(world, issue, 'waiting');
  await world.comment(issue, `![Not a member's](${linear.upload(png('guest'))})`, { by: 'guest' });
  await world.comment(issue, `This one: ![](${linear.upload(second)})`);
  await settles(world, issue, 'review', 2);

  const imagesIn = ({ images }) => JSON.stringify(images);
  expect(model.requests.map(({ images }) => images.length)).toEqual([1, 2]);
  expect(imagesIn(model.requests[0])).toContain(first.toString('base64'));
  expect(imagesIn(model.requests[1])).toContain(second.toString('base64'));
  expect(textOf(model.requests[0])).toMatch(/not a PNG.*larger than 5 MiB/s);
  expect(textOf(model.requests[0])).toMatch(/Parent ENG-1: New checkout\s+The whole plan.*Blocker ENG-2.*at \/pay/s);
  expect(JSON.stringify(model.requests)).not.toContain(linear.apiKey);
  expect(asked).toEqual([]);
});

it('fan-out: an agent that files issues without end gets five, once each, and none starts', async () => {
  const file = (number) => call('follow_up', { title: `Tidy part ${number} @everyone`, description: 'Fixes ENG-1' });
  const world = await startWorld({
    site: linearAndGitHub,
    script: [
      together(file(1), file(1), file(2)),
      together(...[3, 4, 5, 6, 7].map(file)),
      ask('More?'),
      together(file(1), file(8)),
      together(write('a', 'a'), finish()),
    ],
  });
  const { linear, model } = world;
  await world.start({ role: 'control' });
  linear.dropNextReply('issueCreate');
  const issue = await world.ready();
  await settles(world, issue, 'waiting');
  await world.comment(issue, 'Yes, more.');
  await settles(world, issue, 'review', 2);

  const notices = await noticesOnce(world, issue, 7);
  expect(notices.filter((text) => text.includes('filed a follow-up'))).toHaveLength(5);
  const filed = linear.issues().slice(1);
  expect(filed.map(({ title }) => title)).toEqual([1, 2, 3, 4, 5].map((n) => `Tidy part ${n} @\u200beveryone`));
  for (const { column, description } of filed) {
    expect(column).toBe('Backlog');
    expect(description).toMatch(/^F\u200bixes ENG-1.*while it worked on \S+ENG-1/s);
  }
  expect(newsIn(model.requests[4])).not.toMatch(/will be filed/i);
  const polls = linear.requests.length;
  await until(() => linear.requests.length > polls + 2);
  expect((await world.api('GET', '/tasks')).tasks).toHaveLength(1);
});
