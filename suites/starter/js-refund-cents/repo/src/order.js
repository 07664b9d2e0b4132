import { allocate } from './money.js';

const priceOf = (line) => line.unitCents * line.quantity;

/** Adds to an order what it costs, and to each line its share of the coupon. */
export function priceOrder({ lines, couponCents = 0 }) {
  const prices = lines.map(priceOf);
  const subtotal = prices.reduce((sum, price) => sum + price, 0);
  const discount = Math.min(couponCents, subtotal);
  const shares = allocate(discount, prices);
  return {
    lines: lines.map((line, index) => ({ ...line, priceCents: prices[index], discountCents: shares[index] })),
    chargedCents: subtotal - discount,
  };
}
