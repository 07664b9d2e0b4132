import { expect, test } from 'vitest';
import { LONGEST_TEXT, LONGEST_THREAD } from '../../core/task/limits.ts';
import { running, Scene } from './support/scene.ts';

test('a comment past the limit is refused aloud, and one at it is passed on', async () => {
  const scene = await running();
  await scene.say(`@drover stop\n${'a'.repeat(LONGEST_TEXT)}`);
  expect(scene.notices).toEqual([expect.stringContaining('longer than 200,000 characters')]);
  expect(scene.standing).toBe('running: working');
  await scene.say('b'.repeat(LONGEST_TEXT));
  expect(scene.told).toMatch(/^[^\n]*\n\nb{200000}$/);
});

test('a thread past the limit is refused once, and its commands still work', async () => {
  const scene = await running();
  for (let index = 0; index < 12; index++) await scene.say(`${index} ${'a '.repeat(LONGEST_TEXT / 2 - 9)}`);
  expect(scene.told.length).toBeLessThan(LONGEST_THREAD);
  expect(scene.notices).toEqual([expect.stringContaining('no longer reach the agent')]);
  await scene.say('@drover stop');
  expect(scene.standing).toBe('stopped: command');
});

test('a description past the limit starts no run, and says why', async () => {
  const scene = new Scene();
  scene.board.edit({ description: 'a'.repeat(LONGEST_TEXT + 1) });
  await scene.move('Ready');
  expect(scene.specs).toEqual([]);
  expect(scene.notices).toEqual([expect.stringContaining('description is longer than')]);
});
