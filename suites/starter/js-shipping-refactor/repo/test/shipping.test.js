import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippingCents } from '../src/shipping.js';

test('prices a small parcel at home', () => {
  const parcel = { grams: 1000, country: 'NL' };
  const prices = ['post', 'courier', 'bike', 'freight'].map((carrier) => shippingCents(carrier, parcel));
  assert.deepEqual(prices, [490, 765, 650, 2500]);
});
