import { expect, test } from 'vitest';
import { imagesToFetch } from '../../core/task/background.ts';
import { LONGEST_TEXT, LONGEST_THREAD, MOST_IMAGES } from '../../core/task/limits.ts';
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

test('images past the limit are left out, and both the agent and people are told', async () => {
  const scene = await running();
  const factsOf = scene.facts.bind(scene);
  scene.facts = () => {
    const facts = factsOf();
    const fetched = imagesToFetch(facts, scene.workflow.settings);
    return { ...facts, images: new Map(fetched.map((name) => [name, { name, mediaType: 'image/png' }])) };
  };
  const pictures = (name, length) => Array.from({ length }, (_, index) => `![](/${name}${index}.png)`).join(' ');
  await scene.say(pictures('a', MOST_IMAGES - 1));
  expect(scene.notices).toEqual([]);
  await scene.say(pictures('b', 3));
  await scene.say(pictures('c', 1));
  expect(scene.store.inbox.map(({ images = [] }) => images.length)).toEqual([MOST_IMAGES - 1, 1, 0]);
  expect(scene.told).toMatch(/\[2 images cannot be shown.*\[1 image cannot be shown/s);
  expect(scene.notices).toEqual([expect.stringContaining('only the first 20 images')]);
});
