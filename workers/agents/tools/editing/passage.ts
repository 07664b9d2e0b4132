/** What `edit` does to a text. */

import { FileError } from '../../../../core/ports/sandbox.ts';
import { asAscii, contentOf, type Line, linesOf, placesOf, plain, replaceLines } from './lines.ts';
import { nearestPassage } from './nearest.ts';

const LISTED_PLACES = 10;

/** The change, in whole lines. It is made at the only one of `places`. */
interface Match {
  places: number[];
  before: string[];
  after: string[];
  isExact: boolean;
}

export interface Edited {
  content: string;
  /** Counting from 1. */
  line: number;
  isExact: boolean;
}

/** Overlapping ones count, and the search ends once there are too many to list. */
function offsetsOf(needle: string, haystack: string): number[] {
  const offsets: number[] = [];
  for (let at = haystack.indexOf(needle); at >= 0 && offsets.length <= LISTED_PLACES; ) {
    offsets.push(at);
    at = haystack.indexOf(needle, at + 1);
  }
  return offsets;
}

/** The passage may begin and end anywhere in a line. */
function matchCharacters(lines: readonly Line[], old: string, replacement: string): Match | null {
  const text = lines.map((line) => line.text).join('\n');
  const exact = offsetsOf(old, text);
  const offsets = exact.length > 0 ? exact : offsetsOf(asAscii(old), asAscii(text));
  const [at] = offsets;
  if (at === undefined) return null;
  const head = text.slice(text.slice(0, at).lastIndexOf('\n') + 1, at);
  const [tail] = text.slice(at + old.length).split('\n', 1);
  return {
    places: offsets.map((offset) => text.slice(0, offset).split('\n').length - 1),
    before: `${head}${old}${tail}`.split('\n'),
    after: `${head}${replacement}${tail}`.split('\n'),
    isExact: exact.length > 0,
  };
}

/** With whitespace forgiven, only whole lines match. */
function matchLines(lines: readonly Line[], old: string, replacement: string): Match {
  const [before, after] = [old.split('\n'), replacement.split('\n')];
  if (before[0] === '' && after[0] === '' && replacement !== '') for (const each of [before, after]) each.shift();
  if (before.at(-1) === '') for (const each of [before, after]) if (each.at(-1) === '') each.pop();
  return { places: old.trim() ? placesOf(before, lines) : [], before, after, isExact: false };
}

function ambiguity(places: readonly number[], path: string): FileError {
  const times = places.length > LISTED_PLACES ? `more than ${LISTED_PLACES}` : places.length;
  const listed = [...new Set(places.slice(0, LISTED_PLACES))].map((place) => place + 1).join(', ');
  return new FileError(
    `\`old\` occurs ${times} times in ${path} (line ${listed}). Add lines around it until it is unique.`,
  );
}

/** Throws a `FileError` unless there is just one place that `old` can mean, and the file changes. */
export function replacePassage(content: string, input: { path: string; old: string; new: string }): Edited {
  const [lines, old, replacement] = [linesOf(content), plain(input.old), plain(input.new)];
  const { places, before, after, isExact } =
    matchCharacters(lines, old, replacement) ?? matchLines(lines, old, replacement);
  const [start] = places;
  if (start === undefined) throw new FileError(`\`old\` is not in ${input.path}. ${nearestPassage(before, lines)}`);
  if (places.length > 1) throw ambiguity(places, input.path);

  const edited = contentOf(replaceLines(lines, start, before, after), content);
  if (edited === content) {
    throw new FileError(
      'The passage and its replacement are the same, so nothing would change. Read the file to see whether it is as you want it. Line endings are changed with `bash`.',
    );
  }
  return { content: edited, line: start + 1, isExact };
}
