import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { Cache } from '../src/cache.js';

/** A cache whose loads end when the test says so. */
function stage() {
  const [loads, clock] = [[], { time: 0 }];
  const load = (key) => new Promise((resolve, reject) => loads.push({ key, resolve, reject }));
  const cache = new Cache(load, { ttlMs: 10, now: () => clock.time });
  async function ask(key) {
    const answer = { promise: cache.get(key).catch((error) => error.message) };
    await settle();
    return answer;
  }
  return { cache, loads, clock, ask };
}

test('overlapping calls share a load, however long it takes, and other keys go ahead', async () => {
  const { loads, clock, ask } = stage();
  const first = await ask('a');
  clock.time = 50;
  const [second, other] = [await ask('a'), await ask('b')];
  assert.deepEqual(
    loads.map(({ key }) => key),
    ['a', 'b'],
  );
  loads[1].resolve('B');
  assert.equal(await other.promise, 'B');
  loads[0].resolve(undefined);
  assert.deepEqual([await first.promise, await second.promise], [undefined, undefined]);
  clock.time = 59;
  await ask('a');
  assert.equal(loads.length, 2);
  clock.time = 60;
  await Promise.all([ask('a'), ask('a')]);
  assert.equal(loads.length, 3);
});

test('a failure reaches all who wait, and is not kept', async () => {
  const { loads, ask } = stage();
  const [first, second] = [await ask('a'), await ask('a')];
  assert.equal(loads.length, 1);
  loads[0].reject(new Error('down'));
  assert.deepEqual([await first.promise, await second.promise], ['down', 'down']);
  await ask('a');
  assert.equal(loads.length, 2);
});

test('a loader that throws at once rejects, and is tried again', async () => {
  let calls = 0;
  const cache = new Cache(() => (++calls === 1 ? assert.fail('down') : 'up'), { ttlMs: 1000, now: () => 0 });
  await assert.rejects(cache.get('a'), /down/);
  assert.equal(await cache.get('a'), 'up');
});

for (const ending of ['resolve', 'reject']) {
  for (const order of ['before', 'after']) {
    test(`an invalidated load that comes to ${ending} ${order} the new one does not disturb it`, async () => {
      const { cache, loads, ask } = stage();
      const early = await ask('a');
      cache.invalidate('a');
      const late = await ask('a');
      assert.equal(loads.length, 2);
      if (order === 'after') loads[1].resolve('new');
      await settle();
      loads[0][ending](ending === 'resolve' ? 'old' : new Error('old'));
      assert.equal(await early.promise, 'old');
      const latest = await ask('a');
      assert.equal(loads.length, 2);
      loads[1].resolve('new');
      assert.deepEqual([await late.promise, await latest.promise], ['new', 'new']);
    });
  }
}
