import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hasPrograms } from '../../support/programs.ts';
import { createRepository } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { listen } from '../../workers/gateway/servers.ts';
import { newsFor, noticesOnce, recorded } from '../runs/support.ts';
import { bash, finish, held, write } from '../support/model.ts';
import { spawnDrover } from '../support/process.ts';
import { createWorld, startWorld } from '../support/world.ts';

/** Lets the queue see at once that a killed worker's lock has run out. */
async function expireLocks({ redis }) {
  for (const key of await redis.keys('drover:queue:run:*:lock')) await redis.del(key);
}

it.skipIf(!hasPrograms('curl'))('does not repeat a step that used the network before it was cut short', async () => {
  let requests = 0;
  const { port } = await listen(createServer(() => requests++));
  const world = await startWorld({
    settings: { permissions: { network: [`127.0.0.1:${port}`] } },
    script: [
      write('a.txt', 'a\n'),
      bash(`touch b.txt; curl --noproxy '' -X POST http://127.0.0.1:${port}/deploy`),
      finish(),
    ],
  });
  const issue = await world.ready();
  await until(() => requests === 1);
  await world.process.stop('SIGKILL');
  await expireLocks(world);
  await world.start();

  const { branch } = await world.reaches(issue, 'review', 1);
  expect(requests).toBe(1);
  expect(newsFor(world)[2]).toMatch(/used the network, and was not run again.*unknown/);
  expect(world.repository.files(branch)).toEqual(['README.md', 'a.txt']);
});

it('parks a run that kills its worker again and again, and counts no hand-over towards that', async () => {
  const calls = [];
  const script = () => new Promise((resolve) => calls.push(resolve));
  const world = await createWorld({ script });
  await world.start({ role: 'control' });
  const issue = await world.ready();

  for (const [index, signal] of ['SIGKILL', 'SIGTERM', 'SIGKILL', 'SIGKILL'].entries()) {
    const worker = await world.start({ role: 'worker' });
    await until(() => calls.length > index);
    expect(await worker.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
    await expireLocks(world);
  }
  await world.start({ role: 'worker' });
  expect(await world.reaches(issue, 'waiting')).toMatchObject({ reason_code: 'internal_error' });
  expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringContaining('3 workers in a row died')]);
  expect(calls).toHaveLength(4);
});

it('charges neither time nor an attempt for a sleep', async () => {
  const last = held(finish());
  const world = await startWorld({ script: [write('a.txt', 'a\n'), last] });
  const issue = await world.ready();
  await last.reached;

  // It sleeps until its lock on the run has run out, and so has its lease on polling.
  world.process.child.kill('SIGSTOP');
  const sleptFrom = Date.now();
  await until(async () => (await world.redis.keys('drover:lease:poller')).length === 0);
  await until(async () => (await world.redis.keys('drover:queue:run:*:lock')).length === 0);
  world.process.child.kill('SIGCONT');
  last.release();

  await world.reaches(issue, 'review', 1);
  const [, call] = await recorded(world, issue, 'model_call');
  const [{ id }] = (await world.task(issue)).runs;
  const recordedAt = Date.parse((await world.events(id)).findLast(({ type }) => type === 'model_call').at);
  expect(call.ms).toBeLessThan(recordedAt - sleptFrom);
  expect(Number(await world.redis.hget(`drover:run:${id}`, 'attempts'))).toBeLessThanOrEqual(1);
});

it('caps checkpoints: large files are named and left out, and a tracked one blocks delivery', async () => {
  const large = (path) => `head -c 3000000 /dev/urandom >${path}`;
  const world = await createWorld({
    repository: createRepository({ 'data.bin': 'small' }),
    script: [
      bash(`${large('./-dump.bin')}; ${large('data.bin')}; echo kept >small.txt`),
      finish(),
      bash('git checkout data.bin'),
      finish(),
    ],
  });
  // Other tasks have used up the room that all share, which leaves this one 2 MiB.
  await world.redis.hset('drover:kept', 'another-task', 2 ** 30);
  await world.start();
  const { branch } = await world.reaches(await world.ready(), 'review');

  const news = newsFor(world);
  expect(news[1]).toMatch(/too large to be saved or delivered: data\.bin, -dump\.bin.*cannot finish/);
  expect(news[2]).toContain('cannot finish');
  expect(news[3]).toMatch(/delivered: -dump\.bin\. Remove or git-ignore/);
  expect(world.repository.files(branch)).toEqual(['data.bin', 'small.txt']);
  expect(world.repository.read(branch, 'data.bin')).toBe('small');
});

const canMount =
  process.platform === 'linux' &&
  spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0;

it.skipIf(!canMount)("names a worker's full disk as the reason, and goes on once there is room", async () => {
  const world = await createWorld({ script: [write('a.txt', 'a\n'), finish()] });
  await world.start({ role: 'control' });
  const disk = scratchDir();
  const fill = `mount -t tmpfs -o size=8m none ${disk}; cat /dev/zero >${disk}/filler 2>/dev/null; exec "$@"`;
  const worker = spawnDrover(['start', world.workflowFile, '--role', 'worker', '--data-dir', disk], {
    env: world.env,
    wrapper: ['unshare', '--mount', 'sh', '-c', fill, 'sh'],
  });
  const issue = await world.ready();
  await world.taskOnce(issue, ({ reason_code, reason }) => reason_code === 'outage' && reason.includes('Disk space'));

  rmSync(join(`/proc/${worker.child.pid}/root`, disk, 'filler'));
  expect(await world.reaches(issue, 'review', 1)).toMatchObject({ verification: 'passed' });
});
