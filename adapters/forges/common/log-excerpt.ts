import { logLines } from './log-lines.ts';

export const EXCERPT_LIMIT = 5000;

const STEP_START = /^(##\[group\]Run |Post job cleanup\.)/;
const STEP_EXIT = /^##\[error\]Process completed with exit code/;
const RUNNER_ERROR = '##[error]';

const SUSPECT =
  /err|fail|fatal|panic|exception|traceback|assert|fault|not ok|not found|denied|killed|out of memory|timed out|[✗✕✖×●]/i;
const HARMLESS = /^\W*([✓✔√]|(ok|pass(ed)?|(npm )?warn(ing)?|info|debug)\b)|\.\.\. ok$|::\S+ PASSED\b/i;
/** From the surest sign of a cause to the weakest. A suspect line that matches none weighs 1. */
const SIGNS: readonly (readonly [weight: number, pattern: RegExp])[] = [
  [4, /^##\[error\]|^\W*(FAIL(ED|URE)?\b|not ok\b)|^\s*[✗✕✖×●] |\bAssertion\w*(Error|Failed)|\.\.\. FAILED$/],
  [4, /\berror( TS\d+|\[\w+\]):|:\d+:? (fatal )?error\b|^panic:|panicked at|Segmentation fault|out of memory/],
  [3, /^\W*(E +)?[\w.]*(Error|Exception)( \[\w+\])?:|^Traceback |^\W*(fatal|error):|command not found/i],
  [2, /^\W*(npm )?(err|error|fatal)\b|\b[1-9]\d* (failed|failing|errors?)\b/i],
];

const LINES_BEFORE = 8;
const LINES_AFTER = 30;
const TAIL_LINES = 100;
const CLUES_KEPT = 50;
const CLUES_SHOWN = 5;
const SHAPES_KEPT = 10_000;

interface Line {
  number: number;
  text: string;
}

interface Clue {
  weight: number;
  /** How many lines differ from this one only in their numbers. */
  repeats: { count: number };
  line: Line;
  before: Line[];
  after: Line[];
}

/**
 * The part of a GitHub Actions log that shows why the job failed: the likeliest causes within the failing step, and
 * how that step ended. Memory use does not grow with the log.
 *
 * A step that is allowed to fail looks just the same in the log, so `failedStepStart`, an ISO time, is used to pass
 * over failures that came before the one that counted.
 */
export async function excerptLog(chunks: AsyncIterable<Uint8Array>, failedStepStart?: string | null): Promise<string> {
  const start = failedStepStart ? new Date(failedStepStart).toISOString().slice(0, 19) : '';
  let best = new StepLog();
  for await (const step of stepsOf(chunks)) {
    if (step.failedAt !== null && step.failedAt >= start) return step.excerpt();
    if (best.failedAt === null && (step.failedAt !== null || step.suspicion() >= best.suspicion())) best = step;
  }
  return best.excerpt();
}

async function* stepsOf(chunks: AsyncIterable<Uint8Array>): AsyncIterable<StepLog> {
  let step = new StepLog();
  let hasExited = false;
  for await (const lines of logLines(chunks)) {
    for (const { time, text } of lines) {
      if (hasExited || STEP_START.test(text)) {
        yield step;
        step = new StepLog();
      }
      step.add(time, text);
      hasExited = STEP_EXIT.test(text);
    }
  }
  yield step;
}

/** What is worth keeping of one step's output. */
class StepLog {
  /** When the runner last reported an error in this step. */
  failedAt: string | null = null;
  #count = 0;
  #clues: Clue[] = [];
  #wantingContext: Clue[] = [];
  readonly #tail: Line[] = [];
  readonly #shapes = new Map<string, { count: number }>();

  add(time: string, text: string): void {
    if (text.startsWith(RUNNER_ERROR)) this.failedAt = time;
    if (text === '##[endgroup]') return;
    const line = { number: this.#count++, text };
    this.#wantingContext = this.#wantingContext.filter((clue) => clue.after.push(line) < LINES_AFTER);
    this.#noteIfSuspect(line);
    if (this.#tail.push(line) > TAIL_LINES) this.#tail.shift();
  }

  suspicion(): number {
    return Math.max(0, ...this.#clues.map(scoreOf));
  }

  excerpt(): string {
    const threshold = this.suspicion() - 1;
    const clues = ranked(this.#clues, CLUES_SHOWN).filter((clue) => scoreOf(clue) >= threshold);
    const tail = this.#tail.toReversed();
    return render([
      ...clues.map((clue) => clue.line),
      ...tail.slice(0, 3),
      ...clues.flatMap((clue) => [...clue.after.slice(0, 6), ...clue.before.slice(0, 2)]),
      ...tail.slice(0, 10),
      ...clues.flatMap((clue) => [...clue.after, ...clue.before]),
      ...tail,
    ]);
  }

  #noteIfSuspect(line: Line): void {
    const { text } = line;
    if (!SUSPECT.test(text) || HARMLESS.test(text) || STEP_EXIT.test(text)) return;
    const shape = text.replace(/[\da-f]*\d[\da-f]*/g, '0');
    const repeats = this.#shapes.get(shape) ?? { count: 0 };
    if (++repeats.count > 1) return;
    if (this.#shapes.size < SHAPES_KEPT) this.#shapes.set(shape, repeats);

    const weight = SIGNS.find(([, pattern]) => pattern.test(text))?.[0] ?? 1;
    const clue = { weight, repeats, line, before: this.#tail.slice(-LINES_BEFORE).reverse(), after: [] };
    this.#wantingContext.push(clue);
    if (this.#clues.push(clue) > 2 * CLUES_KEPT) this.#clues = ranked(this.#clues, CLUES_KEPT);
  }
}

/** What a step says over and over is seldom what stopped it. */
function scoreOf({ weight, repeats }: Clue): number {
  return weight / (1 + Math.log10(repeats.count));
}

/** The best clues. Among equals the earliest comes first, as later errors often follow from it. */
function ranked(clues: readonly Clue[], count: number): Clue[] {
  return clues.toSorted((a, b) => scoreOf(b) - scoreOf(a) || a.line.number - b.line.number).slice(0, count);
}

/** As many of `wanted` as fit, taken from the front and shown in the log's order. */
function render(wanted: readonly Line[]): string {
  let excerpt = '';
  const chosen: Line[] = [];
  for (const line of new Set(wanted)) {
    chosen.push(line);
    const longer = chosen
      .sort((a, b) => a.number - b.number)
      .map(({ number, text }, index) => (number === (chosen[index - 1]?.number ?? -1) + 1 ? text : `[…]\n${text}`))
      .join('\n');
    if (longer.length > EXCERPT_LIMIT) break;
    excerpt = longer;
  }
  return excerpt.trim();
}
