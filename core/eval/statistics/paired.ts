/** Whether two variants differ, judged on the cases that both have a score for. */

import { CONFIDENCE, exact, type Score, sum } from './rates.ts';

export const ALPHA = exact(1 - CONFIDENCE);

/** Differences count in units of at least this part of a case, which bounds the work. Rounding keeps the test exact. */
const FINEST_UNIT = 360;

export interface PairedTest {
  cases: number;
  /** The cases on which the first did better, and worse. */
  wins: number;
  losses: number;
  /** The first's rate less the second's. Null with no case in common. */
  difference: number | null;
  p: number;
}

/**
 * The two-sided permutation test of the mean difference. Were the variants alike, each case's difference would be as
 * likely with the other sign, so `p` is the share of all ways to choose the signs whose sum is as far from zero as the
 * one that was seen. With one trial each, this is McNemar's exact test.
 */
export function pairedTest(pairs: readonly (readonly [Score, Score])[]): PairedTest {
  const differences = pairs.map(([a, b]) => a.resolved / a.graded - b.resolved / b.graded);
  const unit = pairs.flat().reduce((multiple, { graded }) => Math.min(lcm(multiple, graded), FINEST_UNIT), 1);
  return {
    cases: pairs.length,
    wins: differences.filter((difference) => difference > 0).length,
    losses: differences.filter((difference) => difference < 0).length,
    difference: pairs.length > 0 ? exact(sum(differences) / pairs.length) : null,
    p: signFlipP(differences.map((difference) => Math.sign(difference) * Math.round(Math.abs(difference) * unit))),
  };
}

function lcm(a: number, b: number): number {
  const gcd = (x: number, y: number): number => (y === 0 ? x : gcd(y, x % y));
  return (a * b) / gcd(a, b);
}

/** Counts by convolution, not one way at a time. `chances[n]` is that of the positive differences adding up to n. */
function signFlipP(differences: readonly number[]): number {
  const sizes = differences.map(Math.abs).filter((size) => size > 0);
  const smallerSide = (sum(sizes) - Math.abs(sum(differences))) / 2;
  const chances = new Float64Array(smallerSide + 1);
  chances[0] = 1;
  for (const size of sizes) {
    for (let n = smallerSide; n >= 0; n--) {
      chances[n] = ((chances[n] ?? 0) + (n >= size ? (chances[n - size] ?? 0) : 0)) / 2;
    }
  }
  return Math.min(1, 2 * chances.reduce((total, chance) => total + chance));
}

/** Holm's adjustment, which holds the chance of any false difference among all the tests to `ALPHA`. */
export function holm(ps: readonly number[]): number[] {
  const scaled = ps.toSorted((a, b) => a - b).map((p, index) => ({ p, scaled: p * (ps.length - index) }));
  return ps.map((own) => Math.min(1, Math.max(...scaled.filter(({ p }) => p <= own).map((each) => each.scaled))));
}

/** With fewer cases, not even winning them all would be beyond noise, among this many comparisons. */
export function casesNeeded(comparisons: number): number {
  return Math.ceil(Math.log2((2 * Math.max(1, comparisons)) / ALPHA));
}
