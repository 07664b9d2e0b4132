import { stripVTControlCharacters } from 'node:util';

export interface LogLine {
  /** The line's timestamp to the second, in ISO form with no zone, or empty. */
  time: string;
  text: string;
}

const NEWLINE = 0x0a;
const RAW_LINE_LIMIT = 2048;
const LINE_LIMIT = 400;
const TIMESTAMP = /^\uFEFF?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z ?/;

/** The lines of a log, a chunk's worth at a time, as a person would see them. Very long lines are cut. */
export async function* logLines(chunks: AsyncIterable<Uint8Array>): AsyncIterable<LogLine[]> {
  let unfinished = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([unfinished, chunk]);
    const lines: LogLine[] = [];
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      // Decoded singly, since a slice of one large string would keep all of that string alive.
      lines.push(clean(bytes.toString('utf8', start, Math.min(end, start + RAW_LINE_LIMIT))));
      start = end + 1;
    }
    unfinished = bytes.subarray(start, start + RAW_LINE_LIMIT);
    yield lines;
  }
  if (unfinished.length > 0) yield [clean(unfinished.toString())];
}

function clean(raw: string): LogLine {
  const [stamp = '', time = ''] = TIMESTAMP.exec(raw) ?? [];
  const drawn = stripVTControlCharacters(raw.slice(stamp.length)).trimEnd();
  // A progress bar redraws its line after each carriage return.
  const text = drawn.slice(drawn.lastIndexOf('\r') + 1);
  if (text.length <= LINE_LIMIT) return { time, text };
  return { time, text: `${text.slice(0, LINE_LIMIT).replace(/\p{Surrogate}$/u, '')}…` };
}
