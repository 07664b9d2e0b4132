import { describe, expect, it } from 'vitest';
import { ask, call, finish, held, newsIn } from '../../e2e/support/model.ts';
import { until } from '../../support/until.ts';
import { FINISHED, inOrder, openTask } from './task.ts';

const DOWN = { status: 503, message: 'Overloaded' };
const look = (path) => call('read', { path });
const rejected = (code) => ({ type: 'rejected', data: { text: 'It fails.', failure: { code } } });

const modelsUsed = async (task) => (await task.recorded('model_call')).map(({ model }) => model);
const switches = async (task) =>
  (await task.recorded('model_switch')).map(({ from, to, reason }) => `${reason}: ${from} > ${to}`);

describe('escalation', () => {
  const script = () => finish();
  const models = {
    default: { script, escalation: 'strong' },
    strong: { script, escalation: 'best' },
    best: { script },
    other: { script },
  };
  async function workAfter(task, event) {
    await task.record(event);
    await task.work();
  }
  async function workInNextRun(task, change) {
    await task.nextRun({ kind: 'delivered' }, change);
    await task.work();
  }

  it('goes one model up after each failure of the checks, and stays there in later runs', async () => {
    const task = await openTask({ models });
    await task.work();
    await workAfter(task, rejected('work_rejected'));
    await workAfter(task, rejected('checks_failed'));
    await workInNextRun(task);
    await workAfter(task, rejected('checks_failed'));
    await workAfter(task, rejected('checks_failed'));
    expect(await modelsUsed(task)).toEqual(['default', 'default', 'strong', 'strong', 'best', 'best']);
    expect(await switches(task)).toEqual(['escalation: default > strong', 'escalation: strong > best']);
  });

  it.each([
    ['another model', { agent: { model: 'other' } }, 'other'],
    ['the one that it began with', { isModelPinned: true }, 'default'],
  ])('ends when a person picks %s', async (_, change, picked) => {
    const task = await openTask({ models });
    await task.work();
    await workAfter(task, rejected('checks_failed'));
    await workInNextRun(task, change);
    await workAfter(task, rejected('checks_failed'));
    expect(await modelsUsed(task)).toEqual(['default', 'strong', picked, picked]);
    expect((await switches(task)).at(-1)).toBe(`chosen: strong > ${picked}`);
  });
});

describe('fallback', () => {
  it('follows the chain while a provider is down, leaves it alone for a while, and goes back', async () => {
    const later = () => task.skip(31_000) && look('c');
    const task = await openTask({
      models: {
        default: { script: inOrder(look('a'), DOWN, finish()), fallback: 'second' },
        second: { script: () => DOWN, fallback: 'third' },
        third: { script: inOrder(look('b'), later), fallback: 'default' },
      },
    });
    expect(await task.work()).toMatchObject(FINISHED);
    expect(await modelsUsed(task)).toEqual(['default', 'third', 'third', 'default']);
    expect(await switches(task)).toEqual(['fallback: default > third', 'recovery: third > default']);
    expect(task.requests.second).toHaveLength(1);
    expect(await task.progress()).toBeNull();
  });

  it('is an outage only while every model is down', async () => {
    const recovering = held(finish());
    const task = await openTask({
      models: {
        default: { script: inOrder(DOWN, recovering), fallback: 'second' },
        second: { script: () => DOWN, fallback: 'default' },
      },
    });
    const working = task.work();
    await recovering.reached;
    expect((await task.progress()).outage.message).toContain('503 Overloaded');
    recovering.release();
    expect(await working).toMatchObject(FINISHED);
    expect((await task.progress()).outage).toBeNull();
    expect(await switches(task)).toEqual([]);
  });

  it("compacts for a fallback's smaller window, with the main models standing in for a small one that is down", async () => {
    const second = ({ tools }) => (tools.length === 0 ? { text: 'I read.' } : finish());
    const task = await openTask({
      files: { a: 'A line.\n'.repeat(2_000), b: 'B line.\n'.repeat(2_000) },
      models: {
        default: { script: inOrder(look('a'), look('b'), DOWN), fallback: 'second' },
        second: { script: second, contextWindow: 14_000 },
        small: { script: () => DOWN },
      },
    });
    expect(await task.work()).toMatchObject(FINISHED);
    expect(await task.recorded('compacted')).toMatchObject([{ summary: 'I read.' }]);
    expect(await switches(task)).toEqual(['fallback: small > second', 'fallback: default > second']);
  });
});

it('holds all workers to max_concurrent_calls, and counts no time or money while a call waits', async () => {
  const open = (id, redis) => openTask({ id, redis, models: { default: { script: [] } } });
  const first = await open('first');
  const [second, third] = [await open('second', first.redis), await open('third', first.redis)];
  const sessions = await Promise.all([first, second, third].map((task) => task.session()));
  const model = { name: 'local', price: null, contextWindow: null, slots: { pool: 'local', count: 2 } };
  const reply = { message: { role: 'assistant', text: '', toolCalls: [] }, truncated: false, usage: null };
  const steps = sessions.map(() => held(reply));
  const meter = (index) => sessions[index].meter({ model, inputTokens: 10, perform: steps[index] });

  const calls = [meter(0), meter(1)];
  await Promise.all([steps[0].reached, steps[1].reached]);
  calls.push(meter(2));
  const progress = await until(() => third.skip(30_000) && third.progress());
  expect(progress).toMatchObject({ busyModel: 'local', outage: null });
  expect(await third.tokensCharged()).toBe(0);
  const freedAt = performance.now();
  steps[2].release();
  steps[0].release();
  await calls[2];
  expect(sessions[2].entries.at(-1).data.ms).toBeLessThanOrEqual(Math.ceil(performance.now() - freedAt));
  expect(sessions[0].entries.at(-1).type).toBe('model_call');
  expect((await third.progress()).busyModel).toBeUndefined();
  expect(await third.tokensCharged()).toBeGreaterThan(0);
  steps[1].release();
  await Promise.all(calls);
  expect(await first.redis.keys('*model local*')).toEqual([]);
});

describe('images', () => {
  const image = (name) => ({ name, mediaType: 'image/png' });
  const urlOf = (text) => `data:image/png;base64,${btoa(text)}`;

  it.each(['chat', 'responses'])('reach the %s API, and their bytes do not count as text', async (api) => {
    const large = 'x'.repeat(1_000_000);
    const script = [ask('And?'), finish()];
    const task = await openTask({ models: { default: { script, api, contextWindow: 20_000 } } });
    await task.comment('See these.', { images: [image('a'), image('gone')] });
    await Promise.all([task.keep('a', large), task.keep('b', 'second')]);
    await task.work();
    await task.comment('And this.', { images: [image('b')] });
    expect(await task.work()).toMatchObject(FINISHED);
    const [first, second] = task.requests.default;
    expect(first.images).toEqual([urlOf(large)]);
    expect(newsIn(first)).toContain('See these.\n\n[1 of the images that came with this could not be shown');
    expect(second.images).toEqual([urlOf(large), urlOf('second')]);
  });

  it('that the model refuses are left out with a word on it, and the others stay', async () => {
    const next = inOrder(ask('And?'), look('a'), finish());
    const script = ({ images }) =>
      images.includes(urlOf('broken')) ? { status: 400, message: 'Invalid image.' } : next();
    const task = await openTask({ models: { default: { script } } });
    await task.comment('See this.', { images: [image('a')] });
    await Promise.all([task.keep('a', 'sound'), task.keep('b', 'broken')]);
    await task.work();
    await task.comment('And this.', { images: [image('b')] });
    expect(await task.workThroughCrashes()).toMatchObject(FINISHED);
    expect(task.requests.default.map(({ images }) => images.length)).toEqual([1, 2, 1, 1]);
    expect(newsIn(task.requests.default[2])).toMatch(/And this\.\s+\[1 of the images/);
  });
});
