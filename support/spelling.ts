import { closest, distance } from 'fastest-levenshtein';

/** The choice that `word` is most likely a misspelling of, if any is close. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  if (choices.length === 0) return undefined;
  const folded = choices.map((choice) => choice.toLowerCase());
  const best = closest(word.toLowerCase(), folded);
  const isClose = distance(word.toLowerCase(), best) <= Math.max(2, Math.floor(best.length / 3));
  return isClose ? choices[folded.indexOf(best)] : undefined;
}

/** What to tell someone who wrote `word` where only `choices` are valid. */
export function suggest(word: string, choices: readonly string[]): string {
  const guess = nearest(word, choices);
  return `${guess === undefined ? '' : `Did you mean "${guess}"? `}Valid choices: ${choices.join(', ')}.`;
}
