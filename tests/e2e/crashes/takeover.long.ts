import { expect, it } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { until } from '../../support/until.ts';
import { bash, finish } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

const KILLS = 3;

it.skipIf(!hasDocker)('a run outlives one worker after another', async () => {
  const calls = [];
  const world = await createWorld({
    settings: { sandbox: { kind: 'docker' } },
    script: () => new Promise((answer) => calls.push({ answer })),
  });
  let [holder] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
  const issue = await world.ready();
  const nextCall = () => until(() => calls.shift());

  let call = await nextCall();
  for (let kill = 1; kill <= KILLS; kill++) {
    call.answer(bash(`echo ${kill} >>kills.txt`));
    await nextCall();
    const successor = await world.start({ role: 'worker' });
    await holder.stop('SIGKILL');
    holder = successor;
    call = await nextCall();
  }
  call.answer(finish());

  const { branch } = await world.reaches(issue, 'review', 1);
  expect(world.repository.read(branch, 'kills.txt')).toBe('1\n2\n3');
});
