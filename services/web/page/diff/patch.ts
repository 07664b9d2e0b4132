import { diffWordsWithSpace, parsePatch } from 'diff';
import type { FileDiff } from '../../../api/contract.ts';

const LONGEST_COMPARED_LINE = 300;

export interface Row {
  kind: 'hunk' | 'same' | 'added' | 'removed';
  text: string;
  /** Its number in the old file and in the new. */
  before: number | null;
  after: number | null;
  /** `text` in pieces, where only some of it differs from the line that it is paired with. */
  words?: { text: string; isChanged: boolean }[];
}

/** Splits what `git diff` prints by file. If it was `truncated`, the last file is the one that is cut short. */
export function filesIn(patch: string, truncated: boolean): FileDiff[] {
  const parts = patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  return parts.map((part, index) => {
    const [header = '', ...hunks] = part.split(/(?<=\n)(?=@@ )/);
    const file = headerOf(header);
    const body = hunks.join('');
    return {
      path: (file?.isDelete ? file.oldFileName : file?.newFileName)?.replace(/^[ab]\//, '') ?? '…',
      status: file?.isCreate ? 'added' : file?.isDelete ? 'deleted' : 'modified',
      additions: body.split('\n+').length - 1,
      deletions: body.split('\n-').length - 1,
      binary: file?.isBinary ?? false,
      patch: body,
      truncated: truncated && index === parts.length - 1,
    };
  });
}

function headerOf(header: string) {
  try {
    return parsePatch(header)[0];
  } catch {
    // The cut fell inside it.
    return undefined;
  }
}

/** Numbers the lines of a file's hunks, which may end anywhere. */
export function rowsOf(hunks: string): Row[] {
  const rows: Row[] = [];
  let [before, after] = [0, 0];
  for (const line of hunks.split('\n')) {
    const text = line.slice(1).replace(/\r$/, '');
    const start = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (start) [before, after] = [Number(start[1]), Number(start[2])];
    if (start || line[0] === '\\') rows.push({ kind: 'hunk', text: line, before: null, after: null });
    if (line[0] === ' ') rows.push({ kind: 'same', text, before: before++, after: after++ });
    if (line[0] === '-') rows.push({ kind: 'removed', text, before: before++, after: null });
    if (line[0] === '+') rows.push({ kind: 'added', text, before: null, after: after++ });
  }
  markChangedWords(rows);
  return rows;
}

/** Where some lines replace as many others, each is compared with its counterpart. */
function markChangedWords(rows: Row[]): void {
  const initials = rows.map(({ kind }) => kind[0]).join('');
  for (const { 1: removed = '', 2: added = '', index } of initials.matchAll(/(r+)(a*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      const [old, fresh] = [rows[at], rows[at + removed.length]];
      if (!old || !fresh || Math.max(old.text.length, fresh.text.length) > LONGEST_COMPARED_LINE) continue;
      const parts = diffWordsWithSpace(old.text, fresh.text);
      const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.length), 0);
      if (shared < Math.max(old.text.length, fresh.text.length) / 2) continue;
      old.words = parts.filter((part) => !part.added).map((part) => ({ text: part.value, isChanged: part.removed }));
      fresh.words = parts.filter((part) => !part.removed).map((part) => ({ text: part.value, isChanged: part.added }));
    }
  }
}
