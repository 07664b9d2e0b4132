import { expect, test } from 'vitest';
import { approvalId } from '../../core/task/task.ts';
import { APPROVAL, waiting } from './support/scene.ts';

test('an approval that names one request does not answer the next', async () => {
  const scene = await waiting(APPROVAL);
  const approve = (id, approval) =>
    scene.after(() =>
      scene.store.observe('', { said: [{ source: 'api', id, command: { name: 'approve' }, approval }] }),
    );
  const first = approvalId(scene.task);
  await scene.say('@drover deny');
  await scene.after(() => scene.work());
  await scene.finish({ ...APPROVAL, requests: [{ grant: 'g2', action: 'change', subject: 'deploy.yml' }] });

  await approve('late', first);
  expect([scene.standing, scene.task.grants]).toEqual(['waiting: approval', []]);
  expect(scene.notices.at(-1)).toContain('no longer waiting');
  await approve('timely', approvalId(scene.task));
  expect(scene.task.grants).toEqual(['g2']);
});
