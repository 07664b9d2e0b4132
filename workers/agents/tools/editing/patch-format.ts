/** The patch format of OpenAI's Codex, which finds its place by context and has no line numbers. */

import { FileError } from '../../../../core/ports/sandbox.ts';
import { clip } from '../../../../core/text/markdown.ts';
import { indentOf } from './indentation.ts';
import { contentOf, type Line, linesOf, placesOf, plain, replaceLines } from './lines.ts';
import { nearestPassage } from './nearest.ts';

export interface Hunk {
  /** Lines, such as a class's first and then a method's, that come before the change. */
  anchors: string[];
  before: string[];
  after: string[];
  isAtEnd: boolean;
}

export type FilePatch = { path: string } & (
  | { kind: 'Add'; content: string }
  | { kind: 'Delete' }
  | { kind: 'Update'; moveTo: string | null; hunks: Hunk[] }
);

const FILE_HEADER = /^\*\*\* (Add|Delete|Update) File: *(\S.*)$/;

function unexpected(line: string, rule: string): FileError {
  return new FileError(`The patch has the line "${clip(line, 200)}", but ${rule}.`);
}

function parseHunks(path: string, body: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of body) {
    let hunk = hunks.at(-1);
    if (!hunk || (line.startsWith('@@') && hunk.before.length + hunk.after.length > 0)) {
      hunk = { anchors: [], before: [], after: [], isAtEnd: false };
      hunks.push(hunk);
    }
    if (line.startsWith('@@')) {
      // The line numbers of a unified diff mean nothing here.
      const anchor = line.replace(/^@@(?: -\d[\d,]* \+\d[\d,]* @@.*| ?)/, '');
      if (anchor.trim()) hunk.anchors.push(anchor);
    } else if (line.trimEnd() === '*** End of File') hunk.isAtEnd = true;
    else if (/^[^ +-]/.test(line)) throw unexpected(line, `each line for ${path} must start with a space, +, - or @@`);
    else {
      if (!line.startsWith('+')) hunk.before.push(line.slice(1));
      if (!line.startsWith('-')) hunk.after.push(line.slice(1));
    }
  }
  return hunks;
}

function parseFile([header = '', ...rest]: readonly string[]): FilePatch {
  const [, kind, path] = FILE_HEADER.exec(header.trimEnd()) ?? [];
  if (!path)
    throw unexpected(header, 'it must name a file with "*** Add File: ", "*** Update File: " or "*** Delete File: "');
  const body = rest.slice(0, rest.findLastIndex((line) => line !== '') + 1);
  if (kind === 'Delete') return { kind, path };
  if (kind === 'Add') {
    const stray = body.find((line) => /^[^+]/.test(line));
    if (stray) throw unexpected(stray, 'each line of a new file must start with +');
    return { kind, path, content: body.map((line) => `${line.slice(1)}\n`).join('') };
  }
  const moveTo = /^\*\*\* Move to: *(\S.*)$/.exec(body[0]?.trimEnd() ?? '')?.[1] ?? null;
  const hunks = parseHunks(path, body.slice(moveTo ? 1 : 0));
  if (hunks.length === 0 && !moveTo) throw new FileError(`The patch has no lines for ${path}. Give them after an @@.`);
  return { kind: 'Update', path, moveTo, hunks };
}

/** What stands outside the two markers, such as a here-document's, is ignored. */
export function parsePatch(patch: string): FilePatch[] {
  const lines = plain(patch).split('\n');
  const begin = lines.findIndex((line) => line.trim() === '*** Begin Patch');
  const end = lines.findLastIndex((line) => line.trimEnd() === '*** End Patch');
  if (begin < 0 || end <= begin + 1) {
    throw new FileError('A patch is the line "*** Begin Patch", one file or more, and the line "*** End Patch".');
  }
  const files: string[][] = [];
  for (const line of lines.slice(begin + 1, end)) {
    if (FILE_HEADER.test(line) || (files.length === 0 && line.trim())) files.push([]);
    files.at(-1)?.push(line);
  }
  return files.map(parseFile);
}

/** The first place after the hunk before it counts, as the models have learned. */
function placed(hunk: Hunk, lines: readonly Line[], after: number, path: string): Hunk & { start: number } {
  const { anchors, before, isAtEnd } = hunk;
  const missing = (wanted: readonly string[]) =>
    new FileError(
      `These lines are not in ${path}${after > 0 ? ', below the hunk before them' : ''}:\n${clip(wanted.join('\n'), 1_000)}\n${nearestPassage(wanted, lines)}`,
    );
  let from = after;
  for (const anchor of anchors) {
    const [place] = placesOf([anchor], lines, from);
    if (place === undefined) throw missing([anchor]);
    from = place + 1;
  }
  if (before.length === 0) return { ...hunk, start: anchors.length > 0 && !isAtEnd ? from : lines.length };
  const isAnchorRepeated = anchors.at(-1)?.trim() === before[0]?.trim();
  const earliest = Math.max(isAnchorRepeated ? from - 1 : from, isAtEnd ? lines.length - before.length : 0);
  const [start] = placesOf(before, lines, earliest);
  if (start !== undefined) return { ...hunk, start };
  // An empty line at the end of a hunk may be only spacing, or the file's last line break.
  if (before.at(-1) !== '' || hunk.after.at(-1) !== '') throw missing(before);
  return placed({ ...hunk, before: before.slice(0, -1), after: hunk.after.slice(0, -1) }, lines, after, path);
}

/**
 * Context that was written without its mark has lost a space of its own. That is no reason to shift the new lines,
 * unless they have lost one too: levels of indentation are an even number of spaces apart.
 */
function withContextMended({ before, after }: Hunk, found: readonly Line[]): Pick<Hunk, 'before' | 'after'> {
  const unmarked = before.filter((text, at) => text.trim() && after.includes(text) && found[at]?.text === ` ${text}`);
  const added = after.find((text) => text.trim() && !before.includes(text));
  const isOdd = (text = '') => indentOf(text).length % 2 === 1;
  const mend = (text: string) => (unmarked.includes(text) && isOdd(added) !== isOdd(unmarked[0]) ? ` ${text}` : text);
  return { before: before.map(mend), after: after.map(mend) };
}

export function applyHunks(content: string, hunks: readonly Hunk[], path: string): string {
  let lines = linesOf(content);
  // While the hunks are applied, every line has an ending, so that lines can be added after the last.
  const unended = lines.pop()?.text;
  if (unended) lines.push({ text: unended, end: lines.at(-1)?.end ?? '\n' });
  let done = 0;
  for (const written of hunks) {
    const { start, ...hunk } = placed(written, lines, done, path);
    const { before, after } = withContextMended(hunk, lines.slice(start));
    lines = replaceLines(lines, start, before, after);
    done = start + after.length;
  }
  const patched = contentOf(lines, content);
  return unended ? patched.replace(/\r?\n$/, '') : patched;
}
