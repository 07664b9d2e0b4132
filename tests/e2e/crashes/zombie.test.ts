import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { bash, finish, held, write } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

/** Wakes a frozen worker, and waits until it has given its run up. */
async function wake(worker) {
  worker.child.kill('SIGCONT');
  await until(() => worker.stdout.includes('The run was stopped or taken over.'));
}

/** A PATH on which the real git waits for `release` before it pushes. */
function heldPush() {
  const dir = scratchDir();
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const script = `#!/bin/sh
    case " $* " in *" push "*) ;; *) exec '${git}' "$@" ;; esac
    touch '${dir}/reached'
    while [ -e '${dir}/reached' ] && [ ! -e '${dir}/released' ]; do sleep 0.1; done
    '${git}' "$@"
    status=$?
    touch '${dir}/ended'
    exit $status`;
  writeFileSync(join(dir, 'git'), script, { mode: 0o755 });
  return {
    PATH: `${dir}${delimiter}${process.env.PATH}`,
    reached: () => until(() => existsSync(join(dir, 'reached'))),
    release() {
      writeFileSync(join(dir, 'released'), '');
      return until(() => existsSync(join(dir, 'ended')));
    },
  };
}

it('zombie: a worker that wakes with a reply in hand, after another took over, records nothing', async () => {
  const lateCall = held(bash('echo zombie >> log.txt'));
  const lastStep = held(finish());
  const world = await createWorld({ script: [bash('echo first >> log.txt'), lateCall, lastStep] });
  const [zombie] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
  const issue = await world.ready();
  await lateCall.reached;
  zombie.child.kill('SIGSTOP');
  lateCall.release();

  world.model.steps[1] = bash('echo successor >> log.txt');
  await world.start({ role: 'worker' });
  await lastStep.reached;
  const { runs, usage } = await world.reaches(issue, 'running', 1);
  const journal = await world.events(runs[0].id);
  await wake(zombie);
  expect(await world.events(runs[0].id)).toEqual(journal);
  expect(await world.task(issue)).toMatchObject({ usage });

  lastStep.release();
  const { branch } = await world.reaches(issue, 'review', 1);
  expect(world.repository.read(branch, 'log.txt')).toBe('first\nsuccessor');
  expect(world.model.requests).toHaveLength(4);
});

it('zombie: a push that goes out after another worker has delivered, and gone further, changes nothing', async () => {
  const push = heldPush();
  const world = await createWorld({ script: [write('greeting.txt', 'Hello\n'), finish()] });
  const { model, repository } = world;
  const [zombie] = await Promise.all([
    world.start({ role: 'worker', env: { PATH: push.PATH } }),
    world.start({ role: 'control' }),
  ]);
  const issue = await world.ready();
  await push.reached();
  zombie.child.kill('SIGSTOP');
  expect(repository.branches()).toEqual(['main']);

  await world.start({ role: 'worker' });
  const { branch, runs } = await world.reaches(issue, 'review', 1);
  const journal = await world.events(runs[0].id);
  const commits = journal.filter(({ type }) => type === 'committed').map(({ data }) => data.sha);
  expect(commits).toEqual([repository.head(branch)]);
  expect(model.requests).toHaveLength(2);

  model.steps.push(write('greeting.txt', 'Hello, world\n'), finish());
  await world.comment(issue, '@drover greet the world instead.');
  const afterRound = await world.reaches(issue, 'review', 2);

  await push.release();
  await wake(zombie);
  expect(repository.read(branch, 'greeting.txt')).toBe('Hello, world');
  expect(repository.head(branch)).toBe(afterRound.pull_request.head_sha);
  expect(await world.events(runs[0].id)).toEqual(journal);
  // The card follows the phase a moment later.
  expect(await world.task(issue)).toEqual({ ...afterRound, column: expect.any(String) });
});
