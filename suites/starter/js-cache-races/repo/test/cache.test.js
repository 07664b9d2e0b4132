import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Cache } from '../src/cache.js';

test('loads again only when the value has expired or is invalidated', async () => {
  let [time, loads] = [0, 0];
  const cache = new Cache(async () => ++loads, { ttlMs: 10, now: () => time });
  assert.equal(await cache.get('a'), 1);
  assert.equal(await cache.get('a'), 1);
  time = 10;
  assert.equal(await cache.get('a'), 2);
  cache.invalidate('a');
  assert.equal(await cache.get('a'), 3);
});
