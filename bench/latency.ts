import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { packageFile } from '../support/package-files.ts';
import { ask, bash } from '../tests/e2e/support/model.ts';
import { builtInSite } from '../tests/e2e/support/sites.ts';
import { figure, inTurn, median, timed } from './support/figures.ts';
import { openFloor } from './support/floor.ts';
import { openStage } from './support/stage.ts';

const POLL_MS = 5000;
const SAMPLES = 9;

/** People do not time their moves by Drover's polls, so the samples are spread evenly over one interval. */
async function spreadOverAPoll(stage, index) {
  const polls = () => stage.linear.requests.filter(({ operation }) => operation === 'Changes').length;
  for (const before = polls(); polls() === before; ) await setTimeout(5);
  await setTimeout(((index + 0.5) / SAMPLES) * POLL_MS);
}

async function pickUps(stage, beforeEach = async () => {}) {
  const times = await inTurn(SAMPLES, async (index) => {
    const issue = await stage.ready({ column: 'Backlog' });
    await beforeEach(stage, index);
    const calling = stage.nextCall();
    const movedAt = performance.now();
    await stage.move(issue, 'Ready');
    const { at, answer } = await calling;
    answer(ask('May I stop here?'));
    await stage.inColumn(issue, 'Needs Input');
    return at - movedAt;
  });
  return median(times);
}

async function commentsToInbox(stage, beforeEach = async () => {}) {
  const calling = stage.nextCall();
  const issue = await stage.ready();
  await calling;
  await stage.inColumn(issue, 'In Progress');
  const [inbox] = await stage.redis.keys('*:inbox:*').then(async (before) => {
    await stage.comment(issue, 'This one finds the inbox.');
    for (;;) {
      const found = (await stage.redis.keys('*:inbox:*')).filter((key) => !before.includes(key));
      if (found.length > 0) return found;
      await setTimeout(20);
    }
  });
  return inTurn(SAMPLES, async (index) => {
    await beforeEach(stage, index);
    return timed(async () => {
      await stage.comment(issue, `Remark ${index}.`);
      while ((await stage.redis.llen(inbox)) < index + 2) await setTimeout(2);
    });
  });
}

const atLeisure = () => setTimeout(1500);

test('with default polling', async () => {
  const stage = await openStage();
  figure('Ready to first model call, polling', (await pickUps(stage, spreadOverAPoll)) / 1000, 's', 3.5);
  const times = await commentsToInbox(stage, spreadOverAPoll);
  figure('Comment to inbox, polling, slowest', Math.max(...times) / 1000, 's', POLL_MS / 1000);
});

test('with a webhook', async () => {
  const stage = await openStage({ hasWebhook: true });
  const floor = await openFloor(stage);
  const least = median(await inTurn(SAMPLES, () => atLeisure().then(() => timed(floor.reachAgent))));
  const pickUp = await pickUps(stage, atLeisure);
  figure('Ready to first model call, webhook', pickUp, 'ms', 1000);
  figure('  the floor: a container on a branch', least, 'ms');
  figure('  ratio', pickUp / least, 'times');
});

/** In a process of its own, since those starts have spent the burst of looks that webhooks get. */
test('a comment by webhook', async () => {
  const stage = await openStage({ hasWebhook: true });
  figure('Comment to inbox, webhook', median(await commentsToInbox(stage, atLeisure)), 'ms', 200);
});

test('on the built-in board', async () => {
  figure(
    'Ready to first model call, built-in board',
    await pickUps(await openStage({ site: builtInSite }), atLeisure),
    'ms',
    1000,
  );
});

test('after a worker is killed', async () => {
  const stage = await openStage({ role: 'control', isCold: true });
  let holder = await stage.startProcess('worker');
  let calling = stage.nextCall();
  const issue = await stage.ready();
  const times = await inTurn(3, async (kill) => {
    const { answer } = await calling;
    calling = stage.nextCall();
    answer(bash(`echo ${kill} >> change.txt`));
    await calling;
    const successor = await stage.startProcess('worker');
    calling = stage.nextCall();
    const killedAt = performance.now();
    await holder.stop('SIGKILL');
    holder = successor;
    return (await calling).at - killedAt;
  });
  expect((await stage.task(issue)).runs).toHaveLength(1);
  figure('Worker killed to next step on another, slowest', Math.max(...times) / 1000, 's', 15);
});

test('the help', async () => {
  const timeOf = async (...args) =>
    median(await inTurn(15, () => timed(() => execFileSync(process.execPath, args, { env: {} }))));
  figure('drover --help', await timeOf(packageFile('dist/cli/main.js'), '--help'), 'ms', 150);
  figure('  the floor: an empty Node program', await timeOf('-e', ''), 'ms');
});
