import { duration, plural } from '../../core/text/format.ts';
import { wrapped } from '../../core/text/table.ts';
import type { Finding, Onlooker } from '../../services/onboarding/doctor/examination.ts';
import { printable } from '../../support/terminal.ts';
import { indented, type Style, styled } from './style.ts';

const NAME_WIDTH = 18;
const OUTPUT_LINES = 30;
const LEAST_ROOM = 20;
const REDRAW_MS = 250;
const CLEAR_LINE = '\r\x1b[K';

const MARKS: Record<Finding['status'], [string, Style]> = {
  passed: ['ok  ', 'green'],
  warning: ['warn', 'yellow'],
  failed: ['FAIL', 'red'],
  skipped: ['skip', 'dim'],
};
/** Where a finding's message begins. */
const MARGIN = '  FAIL  '.length + NAME_WIDTH + 1;

/** On a terminal, the check in hand has one line that is redrawn. Elsewhere, its progress is a line at a time. */
export class FindingsPrinter implements Onlooker {
  readonly #isTerminal = process.stdout.isTTY && process.env.TERM !== 'dumb';
  #timer: NodeJS.Timeout | undefined;
  #progress = '';

  heading(text: string): void {
    console.log(`\n${styled('bold', printable(text))}`);
  }

  began(name: string): void {
    if (!this.#isTerminal) return;
    const startedAt = Date.now();
    this.#progress = '';
    this.#timer = setInterval(() => {
      const line = `  ....  ${name.padEnd(NAME_WIDTH)} ${duration(Date.now() - startedAt)}  ${this.#progress}`;
      const fitted = printable(line)
        .replace(/\s/g, ' ')
        .slice(0, (process.stdout.columns || 80) - 1);
      process.stdout.write(CLEAR_LINE + styled('dim', fitted));
    }, REDRAW_MS);
  }

  progress(line: string): void {
    this.#progress = line;
    if (!this.#isTerminal) console.log(indented(printable(line), MARGIN));
  }

  found({ name, status, message, fix, output }: Finding): void {
    clearInterval(this.#timer);
    const [mark, style] = MARKS[status];
    const label = printable(name).padEnd(NAME_WIDTH);
    const [first = '', ...rest] = this.#wrapped(message);
    const head = `  ${styled(style, mark)}  ${label}`;
    const fits = label.length === NAME_WIDTH;
    const below = [
      ...(fits ? rest : [first, ...rest]),
      ...endOf(output ?? '')
        .flatMap((line) => this.#folded(line))
        .map((line) => styled('dim', `| ${line}`)),
      ...(fix ? this.#wrapped(`Fix: ${fix}`).map((line) => styled('cyan', line)) : []),
    ];
    const lines = [fits ? `${head} ${first}` : head, ...below.map((line) => indented(line, MARGIN))];
    console.log((this.#isTerminal ? CLEAR_LINE : '') + lines.join('\n'));
  }

  /** Between words, for prose. */
  #wrapped(text: string): string[] {
    const room = this.#room();
    return room ? wrapped(printable(text), room + 1) : printable(text).split('\n');
  }

  /** Anywhere, for a program's output. */
  #folded(line: string): string[] {
    const room = this.#room();
    return (room && line.match(new RegExp(`.{1,${room}}`, 'gu'))) || [line];
  }

  #room(): number | null {
    const room = process.stdout.columns - MARGIN - '| '.length;
    return this.#isTerminal && room >= LEAST_ROOM ? room : null;
  }
}

function endOf(output: string): string[] {
  const lines = output.trim() === '' ? [] : printable(output).trim().split('\n');
  const hidden = lines.length - OUTPUT_LINES;
  return hidden > 0 ? [`(${plural(hidden, 'earlier line')}, which --json shows)`, ...lines.slice(hidden)] : lines;
}

export function tally(findings: readonly Finding[]): string {
  const count = (status: Finding['status']) => findings.filter((each) => each.status === status).length;
  return `${count('passed')} passed, ${count('failed')} failed, ${plural(count('warning'), 'warning')}, ${count('skipped')} skipped.`;
}
