import assert from 'node:assert/strict';
import { test } from 'node:test';
import { priceOrder } from '../src/order.js';
import { refundCents } from '../src/refund.js';

const lines = [
  { sku: 'mug', unitCents: 1000, quantity: 1 },
  { sku: 'tea', unitCents: 1500, quantity: 2 },
];

test('takes the coupon off the charge', () => {
  assert.equal(priceOrder({ lines, couponCents: 400 }).chargedCents, 3600);
});

test('refunds a line less its share of the coupon', () => {
  assert.equal(refundCents(priceOrder({ lines, couponCents: 400 }), ['mug']), 900);
});
