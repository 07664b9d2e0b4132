import assert from 'node:assert/strict';
import { test } from 'node:test';
import { priceOrder } from '../src/order.js';
import { refundCents } from '../src/refund.js';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const BASKETS = [
  [1000, 1000, 1000],
  [999, 1, 0],
  [0, 0],
  [1, 1, 1, 1, 1, 1, 1, 1],
  [333, 333, 333, 333, 333, 333, 0],
  [1999, 4999, 250, 250, 75],
];

for (const prices of BASKETS) {
  test(`refunds of ${prices} add up to the charge, and each is fair`, () => {
    const lines = prices.map((unitCents, index) => ({ sku: `sku-${index}`, unitCents, quantity: 1 }));
    const subtotal = sum(prices);
    for (const couponCents of [0, 1, 2, 3, 4, 5, 100, 500, 999, 1000, 100_000]) {
      const order = priceOrder({ lines, couponCents });
      const discount = Math.min(couponCents, subtotal);
      const refunds = lines.map(({ sku }) => refundCents(order, [sku]));
      assert.equal(order.chargedCents, subtotal - discount);
      assert.equal(sum(refunds), order.chargedCents);
      assert.equal(
        refundCents(
          order,
          lines.map(({ sku }) => sku),
        ),
        order.chargedCents,
      );
      for (const [index, refund] of refunds.entries()) {
        const fair = subtotal === 0 ? 0 : prices[index] * (1 - discount / subtotal);
        assert.ok(Number.isInteger(refund) && refund >= 0 && refund <= prices[index], `refund of ${refund}`);
        assert.ok(Math.abs(refund - fair) <= 1 + 1e-9, `${refund} is far from ${fair}`);
      }
    }
  });
}
