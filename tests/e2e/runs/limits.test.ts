import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, bash, finish, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { noticesOnce, recorded, settles } from './support.ts';

/** At the prices of the world, 200,000 tokens of output cost a dollar. */
const using = (output, reply) => ({ ...reply, usage: { input: 1_000, output } });

async function expectPause(world, issue, code, words) {
  expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: code, pull_request: null });
  expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringMatching(words)]);
}

async function expectToGoOn(world, issue, comment, files) {
  await world.comment(issue, comment);
  const { branch } = await settles(world, issue, 'review', 2);
  expect(world.repository.files(branch)).toEqual(['README.md', ...files]);
}

it('pauses at the limit of steps, and goes on with the same files', async () => {
  const world = await startWorld({
    settings: { budget: { run_steps: 4 } },
    script: [write('a.txt', ''), write('b.txt', ''), finish()],
  });
  const issue = await world.ready();
  await expectPause(world, issue, 'step_limit', /limit of 4 steps.*work is kept.*@drover retry/s);
  expect(world.model.requests).toHaveLength(2);
  await expectToGoOn(world, issue, '@drover retry', ['a.txt', 'b.txt']);
});

it('cuts a model call short at the limit of minutes, and goes on with the same files', async () => {
  let isSlow = true;
  const world = await startWorld({
    script: [write('a.txt', ''), ask('Shall I go on?'), () => (isSlow ? new Promise(() => {}) : finish())],
  });
  // The limit is tight only for the call that never ends, so a slow machine cannot make another step reach it.
  async function allowMinutes(minutes) {
    const reloads = () => world.process.stdout.split('Reloaded the workflow').length;
    const before = reloads();
    world.configure({ budget: { run_minutes: minutes } });
    await until(() => reloads() > before);
  }
  const issue = await world.ready();
  await settles(world, issue, 'waiting');
  await allowMinutes(0.005);
  await world.comment(issue, 'Yes.');
  expect(await settles(world, issue, 'waiting', 2)).toMatchObject({ reason_code: 'time_limit' });
  expect((await noticesOnce(world, issue, 2))[1]).toMatch(/run_minutes.*work is kept.*@drover retry/s);

  isSlow = false;
  await allowMinutes(60);
  await world.comment(issue, '@drover retry');
  const { branch } = await settles(world, issue, 'review', 3);
  expect(world.repository.files(branch)).toEqual(['README.md', 'a.txt']);
});

it('lowers the output cap near the limit of dollars, pauses at it, and goes on with a higher one', async () => {
  const world = await startWorld({
    settings: { budget: { issue_usd: 0.2 } },
    script: [
      using(30_000, write('a.txt', '')),
      (request) => using(request.maxOutputTokens, write('b.txt', '')),
      using(10, finish()),
    ],
  });
  const issue = await world.ready();
  await expectPause(world, issue, 'budget', /budget of \$0\.20.*work is kept.*@drover budget 1/s);
  const [first, second, ...others] = world.model.requests.map(({ maxOutputTokens }) => maxOutputTokens);
  expect([first, others]).toEqual([32_000, []]);
  expect(second).toBeLessThan(10_000);
  const { usd } = (await world.task(issue)).usage;
  expect(usd).toBeGreaterThan(0.19);
  expect(usd).toBeLessThanOrEqual(0.2);
  await expectToGoOn(world, issue, '@drover budget 1', ['a.txt', 'b.txt']);
});

it('holds an unpriced model to the limit of tokens, and never shows it as costing $0', async () => {
  const world = await startWorld({
    settings: { budget: { issue_tokens: 30_000 }, models: { default: { price: null } } },
    script: [using(28_000, write('a.txt', '')), using(10, finish())],
  });
  const issue = await world.ready();
  await expectPause(world, issue, 'budget', /limit of 30,000 tokens.*used 29,000.*@drover retry/s);
  expect(world.model.requests).toHaveLength(1);
  await expectToGoOn(world, issue, '@drover retry', ['a.txt']);

  expect((await world.task(issue)).usage).toEqual({ input_tokens: 2_000, output_tokens: 28_010, usd: null });
  const status = await until(async () => (await world.statuses(issue)).find((text) => text.includes('In review')));
  const { body } = await world.pull(issue);
  for (const text of [status, body]) expect(text).toContain('price is not known');
  expect([status, body, ...(await world.notices(issue))].join()).not.toContain('$');
});

it("holds two issues that run at once to the day's limit, and both go on once it is raised", async () => {
  let spent = 0;
  let isRaised = false;
  const world = await startWorld({
    settings: { budget: { day_tokens: 100_000 } },
    script: (request) => {
      if (isRaised) return request.messages.at(-1).output === 'Wrote last.txt.' ? finish() : write('last.txt', '');
      spent += 1_000 + request.maxOutputTokens;
      return using(request.maxOutputTokens, bash('echo more >>work.txt'));
    },
  });
  const issues = [await world.ready(), await world.ready()];
  const isHeld = async (issue) => (await world.task(issue)).reason_code === 'day_budget';
  await until(async () => spent > 90_000 && (await isHeld(issues[0])) && isHeld(issues[1]));
  expect(spent).toBeLessThanOrEqual(100_000);

  isRaised = true;
  world.configure({ budget: { day_tokens: 1_000_000 } });
  for (const issue of issues) {
    const { branch } = await world.reaches(issue, 'review');
    const steps = (await recorded(world, issue, 'tool_call')).filter(({ name }) => name === 'bash');
    const work = steps.length > 0 ? world.repository.read(branch, 'work.txt').split('\n') : [];
    expect(work).toHaveLength(steps.length);
  }
});

it('shows an outage of the model as the reason, charges nothing for it, and goes on by itself', async () => {
  let isDown = true;
  const world = await startWorld({
    // This leaves room for one call's reservation and not for two.
    settings: { budget: { issue_tokens: 35_000 } },
    script: [() => (isDown ? { status: 503, message: 'Overloaded' } : write('a.txt', '')), finish()],
  });
  const issue = await world.ready();
  const task = await world.taskOnce(issue, ({ reason_code }) => reason_code === 'outage');
  expect(task).toMatchObject({ phase: 'running', reason: expect.stringMatching(/unavailable.*503 Overloaded/) });
  isDown = false;
  await settles(world, issue, 'review');
  expect(world.model.requests.at(-2).maxOutputTokens).toBe(32_000);
  expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringContaining('Ready for review')]);
});
