/** Each value is worked out beside its test, and agrees with SciPy's `binomtest` or `permutation_test`. */

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { casesNeeded, holm, pairedTest } from '../../../core/eval/statistics/paired.ts';
import { median, resolvedRate, wilsonInterval } from '../../../core/eval/statistics/rates.ts';
import { times } from './journals.ts';

const score = (text) => ({ resolved: Number(text.split('/')[0]), graded: Number(text.split('/')[1]) });
const pair = (a, b) => [score(a), score(b)];

it('weighs each case alike in the resolved rate', () => {
  // (1 + 1/3 + 0 + 1) / 4 = 7/12, where pooling the trials would give 5/9.
  expect(resolvedRate(['3/3', '1/3', '0/2', '1/1'].map(score))).toBeCloseTo(7 / 12, 10);
  expect(resolvedRate([])).toBeNull();
});

// With w = z²/n and z² = 3.841459, the bounds are (p + w/2 ± √(w·p·(1 - p) + w²/4)) / (1 + w).
it.each([
  // w = 0.320122: (0.910061 ± √0.085642) / 1.320122.
  [0.75, 12, 0.46769, 0.91106],
  // At the ends these come to w / (1 + w) and 1 / (1 + w).
  [0, 12, 0, 0.24249],
  [1, 12, 0.75751, 1],
  [1, 1, 0.20655, 1],
  // w = 0.960365: (0.980182 ± √0.470666) / 1.960365.
  [0.5, 4, 0.15004, 0.84996],
])("gives Wilson's interval for a rate of %d on %d cases", (rate, cases, low, high) => {
  const interval = wilsonInterval(rate, cases);
  expect(interval).toEqual({ low: expect.closeTo(low, 5), high: expect.closeTo(high, 5) });
  expect(interval.low).toBeGreaterThanOrEqual(0);
  expect(interval.high).toBeLessThanOrEqual(1);
});

it('takes the median', () => {
  expect([[], [7], [10, 2], [9, 100, 1]].map(median)).toEqual([null, 7, 6, 9]);
});

describe('the paired test', () => {
  const tally = (wins, losses, ties) => [
    ...times(wins, () => pair('1/1', '0/1')),
    ...times(losses, () => pair('0/1', '1/1')),
    ...times(ties, () => pair('1/1', '1/1')),
  ];

  it("is McNemar's with one trial each", () => {
    // Of the 2⁹ ways to deal out 9 cases, 1 + 9 give one side at most 1: p = 2 · 10/512.
    expect(pairedTest(tally(8, 1, 5))).toEqual({ cases: 14, wins: 8, losses: 1, difference: 0.5, p: 0.0390625 });
    // Twice the sum of C(200, k) / 2²⁰⁰ for k up to 80.
    expect(pairedTest(tally(80, 120, 100)).p).toBeCloseTo(0.005685, 6);
  });

  it('counts the size of each difference', () => {
    // In thirds: 3, 2, 1, -1 and 0, which add up to 5. Of the 16 ways to sign the four, those that negate nothing or
    // just one of the 1s reach 5, and as many reach -5: p = 6/16.
    const pairs = [pair('3/3', '0/3'), pair('2/3', '0/3'), pair('3/3', '2/3'), pair('0/3', '1/3'), pair('1/3', '1/3')];
    expect(pairedTest(pairs)).toEqual({ cases: 5, wins: 3, losses: 1, difference: expect.closeTo(1 / 3), p: 0.375 });
  });

  it('gains nothing from repeating a case that always ends alike', () => {
    // Three cases have 2³ ways, however many trials: p = 2/8.
    expect(pairedTest(times(3, () => pair('50/50', '0/50'))).p).toBe(0.25);
  });

  it('finds nothing between equals, or with no case in common', () => {
    expect(pairedTest(tally(0, 0, 9)).p).toBe(1);
    expect(pairedTest(tally(4, 4, 0)).p).toBe(1);
    expect(pairedTest([])).toEqual({ cases: 0, wins: 0, losses: 0, difference: null, p: 1 });
  });

  it('agrees with trying every sign, where cases have lost trials', () => {
    const scores = fc
      .integer({ min: 1, max: 6 })
      .chain((graded) => fc.record({ resolved: fc.nat(graded), graded: fc.constant(graded) }));
    const agrees = (pairs) => {
      const differences = pairs.map(([a, b]) => a.resolved / a.graded - b.resolved / b.graded);
      const sums = differences.reduce((all, each) => all.flatMap((sum) => [sum + each, sum - each]), [0]);
      const asFar = sums.filter((sum) => Math.abs(sum) > Math.abs(sums[0]) - 1e-9);
      expect(pairedTest(pairs).p).toBeCloseTo(asFar.length / sums.length, 12);
    };
    fc.assert(fc.property(fc.array(fc.tuple(scores, scores), { maxLength: 9 }), agrees), { seed: 1 });
  });
});

it("adjusts for several comparisons by Holm's method", () => {
  // In order, 0.01 · 4 = 0.04, 0.03 · 3 = 0.09, 0.04 · 2 = 0.08, which may not fall below 0.09, and 0.6 · 1.
  expect(holm([0.04, 0.6, 0.01, 0.03])).toEqual([0.09, 0.6, 0.04, 0.09].map((p) => expect.closeTo(p, 10)));
  expect(holm([0.6, 0.6])).toEqual([1, 1]);
});

it('knows how few cases can show nothing', () => {
  // Winning all n gives p = 2/2ⁿ. That is 0.0625 for 5 and 0.031 for 6. Times 6 pairs, it is 0.094 for 7 and 0.047 for 8.
  expect([1, 6].map(casesNeeded)).toEqual([6, 8]);
});
