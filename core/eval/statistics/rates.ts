/** A resolved rate and its interval. The unit is the case, since trials of one case tend to end alike. */

/** A case's graded trials, of which there is at least one. */
export interface Score {
  resolved: number;
  graded: number;
}

export interface Interval {
  low: number;
  high: number;
}

export const CONFIDENCE = 0.95;
/** The normal quantile that leaves half of the rest on each side. */
const Z = 1.959963984540054;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return middle.length > 0 ? sum(middle) / middle.length : null;
}

/** Rid of what the order of a sum does to the last digits, so that equal rates compare as equal. */
export function exact(value: number): number {
  return Math.round(value * 1e12) / 1e12 || 0;
}

/** The mean of the cases' own rates, so that a case which lost trials weighs as much as any other. */
export function resolvedRate(scores: readonly Score[]): number | null {
  return scores.length > 0 ? exact(sum(scores.map(({ resolved, graded }) => resolved / graded)) / scores.length) : null;
}

/**
 * Wilson's score interval, with one observation for each case. A case's rate lies in [0, 1], so its variance is at most
 * p(1 - p) however its trials depend on each other. Estimating that dependence would give a narrower interval, but one
 * that is unstable in a small suite: a single failed trial would then raise the lower bound of a perfect score.
 */
export function wilsonInterval(rate: number, cases: number): Interval {
  const weight = Z ** 2 / cases;
  const centre = (rate + weight / 2) / (1 + weight);
  const half = Math.sqrt(weight * rate * (1 - rate) + weight ** 2 / 4) / (1 + weight);
  return { low: exact(centre - half), high: exact(centre + half) };
}
