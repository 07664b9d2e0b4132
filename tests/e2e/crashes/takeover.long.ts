import { expect, it } from 'vitest';
import { duration } from '../../../core/text/format.ts';
import { hasDocker } from '../../support/docker.ts';
import { until } from '../../support/until.ts';
import { bash, finish } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

const KILLS = 3;

/** The times are printed for docs/reliability.md, and are not judged. */
it.skipIf(!hasDocker)('a run outlives one worker after another', async () => {
  const calls = [];
  const world = await createWorld({
    settings: { sandbox: { kind: 'docker' } },
    script: () => new Promise((answer) => calls.push({ answer, at: performance.now() })),
  });
  let [holder] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
  const issue = await world.ready();
  const nextCall = () => until(() => calls.shift());

  const times = [];
  let call = await nextCall();
  for (let kill = 1; kill <= KILLS; kill++) {
    call.answer(bash(`echo ${kill} >>kills.txt`));
    await nextCall();
    const successor = await world.start({ role: 'worker' });
    const killedAt = performance.now();
    await holder.stop('SIGKILL');
    holder = successor;
    call = await nextCall();
    times.push(duration(call.at - killedAt));
  }
  call.answer(finish());

  const { branch } = await world.reaches(issue, 'review', 1);
  expect(world.repository.read(branch, 'kills.txt')).toBe('1\n2\n3');
  console.log(`From a kill to the next model call, on a worker with an empty disk: ${times.join(', ')}.`);
});
