import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { bash, finish, held } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { newsFor, noticesOnce, recorded, settles } from './support.ts';

/** Steps that each leave a line in the workspace, and another outside it where no checkpoint can undo it. */
function tracedSteps() {
  const dir = scratchDir();
  const trace = join(dir, 'trace');
  return {
    command: (word) => `echo ${word} >>work.txt; echo ${word} >>${trace}`,
    ran: () => (existsSync(trace) ? readFileSync(trace, 'utf8').trim().split('\n') : []),
    waitForGate: `until test -e ${dir}/gate; do sleep 0.05; done`,
    openGate: () => writeFileSync(join(dir, 'gate'), ''),
  };
}

it('after kill -9 goes on in another process, and repeats only the step that was in flight', async () => {
  const { command, ran, waitForGate, openGate } = tracedSteps();
  const calls = [`${command('one')}; git add .; git commit -qm One`, `${command('two')}; ${waitForGate}`];
  const world = await startWorld({
    script: [{ calls: calls.flatMap((each) => bash(each).calls) }, bash('git log -1 --format=%s'), finish()],
  });
  const issue = await world.ready();
  await until(() => ran().includes('two'));
  await world.process.stop('SIGKILL');
  openGate();
  await world.start();

  const { branch } = await settles(world, issue, 'review');
  expect(ran()).toEqual(['one', 'two', 'two']);
  expect(world.repository.read(branch, 'work.txt')).toBe('one\ntwo');
  expect(newsFor(world).slice(1)).toEqual([expect.stringContaining('new sandbox'), 'One']);
  expect(await recorded(world, issue, 'tool_call')).toHaveLength(4);
});

it('after kill -9 just as the push lands, makes no second commit and calls no model', async () => {
  const { command, ran, waitForGate, openGate } = tracedSteps();
  const world = await startWorld({ script: [bash('touch work.txt'), finish()] });
  const { repository } = world;
  const hook = `#!/bin/sh\ncd ${scratchDir()}; ${command('pushed')}; ${waitForGate}\n`;
  writeFileSync(join(repository.path, 'hooks/post-receive'), hook, { mode: 0o755 });
  const issue = await world.ready();
  await until(() => ran().includes('pushed'));
  const stopped = world.process.stop('SIGKILL');
  openGate();
  await stopped;
  await world.start();

  const { branch, verification } = await settles(world, issue, 'review');
  expect(verification).toBe('passed');
  expect(git(repository.path, 'rev-list', '--count', `main..${branch}`)).toBe('1');
  expect([ran(), world.model.requests.length]).toEqual([['pushed'], 2]);
  expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringContaining('Ready for review')]);
});

it('after SIGTERM goes on in another process with no recorded step repeated', async () => {
  const { command, ran } = tracedSteps();
  const inFlight = held(bash(command('two')));
  const world = await startWorld({ script: [bash(command('one')), inFlight, finish()] });
  const issue = await world.ready();
  await inFlight.reached;
  const stopped = world.process.stop('SIGTERM');
  await until(() => /stopping/i.test(world.process.stdout));
  inFlight.release();
  expect(await stopped).toBe(0);
  expect(world.process.stdout).toContain('handed over');
  await world.start();

  const { branch } = await settles(world, issue, 'review');
  expect(ran()).toEqual(['one', 'two']);
  expect(world.repository.read(branch, 'work.txt')).toBe('one\ntwo');
  expect(await recorded(world, issue, 'model_call')).toHaveLength(3);
});
