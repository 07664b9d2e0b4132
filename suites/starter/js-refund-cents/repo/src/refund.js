/** What the customer gets back for these lines of a priced order. */
export function refundCents(order, skus) {
  return order.lines
    .filter((line) => skus.includes(line.sku))
    .reduce((sum, line) => sum + line.priceCents - line.discountCents, 0);
}
