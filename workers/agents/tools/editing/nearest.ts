import { distance } from 'fastest-levenshtein';
import { clip } from '../../../../core/text/markdown.ts';
import type { Line } from './lines.ts';

/** Only so many lines of a passage are compared, and so much of each, since every line of the file is tried. */
const PROBES = 4;
const COMPARED_LENGTH = 120;
const LEAST_LIKENESS = 0.5;
const SHOWN_LENGTH = 3_000;

const gist = (text: string) => text.trim().slice(0, COMPARED_LENGTH);

function likeness(a: string, b: string): number {
  return 1 - distance(a, b) / Math.max(a.length, b.length);
}

/** What to tell a model whose passage is not in the file: most often it has misremembered a word. */
export function nearestPassage(wanted: readonly string[], lines: readonly Line[]): string {
  const probes = wanted
    .map((text, offset) => ({ text: gist(text), offset }))
    .filter(({ text }) => text !== '')
    .sort((a, b) => b.text.length - a.text.length)
    .slice(0, PROBES);
  const gists = lines.map(({ text }) => gist(text));
  let best = { start: -1, score: LEAST_LIKENESS * probes.length };
  for (const start of gists.keys()) {
    const score = probes.reduce((sum, { text, offset }) => sum + likeness(text, gists[start + offset] ?? ''), 0);
    if (score > best.score) best = { start, score };
  }
  if (best.start < 0) return 'Read the file, and copy the passage exactly.';
  const passage = lines.slice(best.start, best.start + wanted.length).map(({ text }) => text);
  return `The nearest passage starts at line ${best.start + 1}. If you mean it, copy it exactly:\n${clip(passage.join('\n'), SHOWN_LENGTH)}`;
}
