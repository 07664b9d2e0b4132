/** A line of a diff, with the numbers that the old and the new file have reached there. */
interface Row {
  text: string;
  old: number;
  new: number;
}

const ROWS_AROUND = 4;

/**
 * The part of a file's diff around one line of its new `content`, counted from 1. Away from the changes, that is
 * the unchanged lines around it. Null if the file has no such line.
 */
export function hunkAround(content: string, diff: string, line: number): string | null {
  const rows = wholeFileDiff(content, diff);
  const at = rows.findIndex((row) => row.new === line && isInNewFile(row));
  const shown = at < 0 ? [] : rows.slice(Math.max(0, at - ROWS_AROUND), at + ROWS_AROUND + 1);
  const [first] = shown;
  if (first === undefined) return null;

  const oldRange = range(first.old, shown.filter(isInOldFile).length);
  const newRange = range(first.new, shown.filter(isInNewFile).length);
  return [`@@ -${oldRange} +${newRange} @@`, ...shown.map((row) => row.text)].join('\n');
}

/** The diff with every unchanged line of the file filled in. */
function wholeFileDiff(content: string, diff: string): Row[] {
  const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n');
  const rows: Row[] = [];
  const next = { old: 1, new: 1 };

  function add(text: string): void {
    const row = { text, ...next };
    rows.push(row);
    if (isInOldFile(row)) next.old++;
    if (isInNewFile(row)) next.new++;
  }

  function addUnchangedBefore(line: number): void {
    for (const text of lines.slice(next.new - 1, Math.max(0, line - 1))) add(` ${text}`);
  }

  let isInHunk = false;
  for (const text of diff.split('\n')) {
    const start = /^@@ -[\d,]+ \+(\d+)/.exec(text)?.[1];
    if (start !== undefined) addUnchangedBefore(Number(start));
    // A file that changed its type has two headers.
    if (start !== undefined || text.startsWith('diff ')) isInHunk = start !== undefined;
    else if (isInHunk && /^[ +-]/.test(text)) add(text);
  }
  addUnchangedBefore(lines.length + 1);
  return rows;
}

function isInOldFile(row: Row): boolean {
  return !row.text.startsWith('+');
}

function isInNewFile(row: Row): boolean {
  return !row.text.startsWith('-');
}

/** An empty range is named by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}
