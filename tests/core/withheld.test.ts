import { expect, it } from 'vitest';
import { STRANGER } from './support/fixtures.ts';
import { inReview, running } from './support/scene.ts';

it("counts a stranger's review, until a member quotes it on the issue", async () => {
  const scene = await inReview();
  const comments = [{ thread: 't1', path: 'a.js', line: 1, hunk: '', body: 'This leaks the handle.' }];
  const review = { kind: 'review', id: 'r1', author: STRANGER, verdict: 'comment', body: '', comments };
  await scene.after(({ forge }) => forge.feedback.push(review));
  expect([scene.standing, scene.told]).toEqual(['review', '']);
  expect(scene.status).toContain('**Withheld:** 1 comment.');
  await scene.say('> This leaks the handle.');
  expect(scene.told).toContain('This leaks the handle.');
  expect(scene.status).not.toContain('Withheld');
});

it('a flood of comments costs few edits of the status, and the count stops growing', async () => {
  const scene = await running();
  const before = scene.board.statusEdits;
  for (let count = 0; count < 60; count++) await scene.say(`Spam ${count}`, { author: STRANGER });
  await scene.pass(60_000);
  expect(scene.status).toContain('**Withheld:** 50 comments or more.');
  expect(scene.board.statusEdits - before).toBeLessThan(12);
});
