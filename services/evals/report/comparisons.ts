import { ALPHA, casesNeeded, holm, pairedTest } from '../../../core/eval/statistics/paired.ts';
import type { Score } from '../../../core/eval/statistics/rates.ts';
import type { Comparison, TrialReport, VariantReport } from './report.ts';
import { scoresOf } from './variants.ts';

interface Entrant {
  name: string;
  scores: Map<string, Score>;
}

/** Every pair of the variants that have a graded trial, in the order of the ranking. */
export function comparisonsOf(variants: readonly VariantReport[], trials: readonly TrialReport[]): Comparison[] {
  const entrants = variants
    .map(({ name }): Entrant => ({ name, scores: scoresOf(trials.filter(({ variant }) => variant === name)) }))
    .filter(({ scores }) => scores.size > 0);
  const tests = entrants.flatMap((a, index) => entrants.slice(index + 1).map((b) => compare(a, b)));
  const adjusted = holm(tests.map(({ p }) => p));
  return tests.map(({ p, ...test }, index) => {
    const adjustedP = adjusted[index] ?? 1;
    const otherwise = test.cases < casesNeeded(tests.length) ? 'too_few_cases' : 'within_noise';
    return {
      ...test,
      p_value: p,
      adjusted_p_value: adjustedP,
      verdict: adjustedP <= ALPHA ? 'significant' : otherwise,
    };
  });
}

/** On the cases that they share, the one that is ranked lower may have done better. */
function compare(a: Entrant, b: Entrant) {
  const pairs = [...a.scores].flatMap(([name, score]) => {
    const other = b.scores.get(name);
    return other ? [[score, other] as const] : [];
  });
  const { wins, losses, difference, ...test } = pairedTest(pairs);
  return difference !== null && difference < 0
    ? { a: b.name, b: a.name, ...test, wins: losses, losses: wins, difference: -difference }
    : { a: a.name, b: b.name, ...test, wins, losses, difference };
}
