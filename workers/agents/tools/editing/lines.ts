/** A text file as lines that remember their own endings, so that what an edit leaves alone keeps its bytes. */

import { FileError } from '../../../../core/ports/sandbox.ts';
import { count } from '../../../../core/text/format.ts';
import { reindenter } from './indentation.ts';

export interface Line {
  text: string;
  /** Empty only for the last line of a file. */
  end: string;
}

const BOM = '\ufeff';
const MOST_LINES = 200_000;

/** As a model means it, whatever the file has. */
export function plain(text: string): string {
  return text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
}

/** The last line is what follows the last line break, and so is usually empty. */
export function linesOf(content: string): Line[] {
  const parts = content.replace(/^\ufeff/, '').split(/(\r?\n)/, 2 * MOST_LINES + 2);
  if (parts.length % 2 === 0)
    throw new FileError(`The file has over ${count(MOST_LINES)} lines. Change it with \`bash\`.`);
  return parts.flatMap((text, index) => (index % 2 === 0 ? { text, end: parts[index + 1] ?? '' } : []));
}

export function contentOf(lines: readonly Line[], original: string): string {
  return (original.startsWith(BOM) ? BOM : '') + lines.map(({ text, end }) => text + end).join('');
}

/** Folds the quotes, dashes and spaces that models retype as ASCII. Every character keeps its position. */
export function asAscii(text: string): string {
  return text
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, ' ');
}

const EVER_LOOSER = [
  (text: string) => text,
  (text: string) => asAscii(text).trimEnd(),
  (text: string) => asAscii(text).trim(),
];

/** Where `wanted` starts in `lines`, from `from` on, by the strictest comparison that finds it at all. */
export function placesOf(wanted: readonly string[], lines: readonly Line[], from = 0): number[] {
  for (const fold of EVER_LOOSER) {
    const [needle, haystack] = [wanted.map(fold), lines.map(({ text }) => fold(text))];
    const isAt = (start: number) => start >= from && needle.every((text, index) => haystack[start + index] === text);
    const places = [...haystack.keys()].filter(isAt);
    if (places.length > 0) return places;
  }
  return [];
}

/**
 * Replaces the lines from `start` on, which the model gave as `before`, with `after`. A line that the model repeats is
 * taken from the file. A new one is indented and ended like its neighbours.
 */
export function replaceLines(
  lines: readonly Line[],
  start: number,
  before: readonly string[],
  after: readonly string[],
): Line[] {
  const found = lines.slice(start, start + before.length);
  const reindent = reindenter(
    before,
    found.map(({ text }) => text),
    after,
  );
  let end = found[0]?.end || lines[start - 1]?.end || lines[0]?.end || '\n';
  let next = 0;
  const written = after.map((text) => {
    const ahead = before.indexOf(text, next);
    const index = ahead < 0 ? before.indexOf(text) : ahead;
    const kept = found[index];
    if (kept) [next, end] = [index + 1, kept.end || end];
    return { text: kept?.text ?? reindent(text, next), end };
  });
  const [last, lastFound] = [written.at(-1), found.at(-1)];
  if (last && lastFound?.end === '') last.end = '';
  return [...lines.slice(0, start), ...written, ...lines.slice(start + before.length)];
}
