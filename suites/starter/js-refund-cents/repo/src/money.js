/** Divides an amount in proportion to some weights. */
export function allocate(cents, weights) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  if (total === 0) return weights.map(() => 0);
  return weights.map((weight) => Math.round((cents * weight) / total));
}

export function format(cents) {
  return (cents / 100).toFixed(2);
}
