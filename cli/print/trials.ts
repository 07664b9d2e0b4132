import { messageOf } from '../../core/errors.ts';
import { keyOf, nameOf, type PlannedTrial, type TrialName } from '../../core/eval/plan.ts';
import type { EvaluationResults, TrialResult } from '../../core/eval/result.ts';
import type { Infrastructure } from '../../core/eval/standing.ts';
import type { Log } from '../../core/ports/log.ts';
import type { TrialRun } from '../../core/ports/trial-store.ts';
import type { Usage } from '../../core/run/budget.ts';
import { dollars, duration, plural } from '../../core/text/format.ts';
import type { Onlooker } from '../../services/evals/run/parts.ts';
import type { Redact } from '../../support/redact.ts';
import { printable } from '../../support/terminal.ts';
import { type Style, styled } from './style.ts';

const REDRAW_MS = 250;

const VERDICTS: Record<TrialResult['verdict']['kind'], [string, Style]> = {
  resolved: ['resolved  ', 'green'],
  unresolved: ['unresolved', 'red'],
  infrastructure: ['not graded', 'yellow'],
  not_run: ['cut short ', 'yellow'],
};

/** Progress goes to standard error, a line for each event. On a terminal, the trials in hand are redrawn below. */
export class TrialsPrinter implements Onlooker {
  readonly #isTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
  readonly #inHand = new Map<string, { name: string; since: number; doing: string }>();
  readonly #said = new Set<string>();
  #linesDrawn = 0;
  #drawnAt = 0;

  /** For this process's workers. Many trials meet the same trouble, so each warning is shown once. */
  log(redact: Redact): Log {
    const warn: Log['warn'] = ({ err }, message) => {
      const prefix = message.includes(': warning: ') ? '' : 'warning: ';
      this.#sayOnce(redact(`${prefix}${message}${err ? ` ${messageOf(err)}` : ''}`));
    };
    const log: Log = { debug() {}, info() {}, warn, error: warn, child: () => log };
    return log;
  }

  began(trial: PlannedTrial): void {
    const name = labelOf(nameOf(trial));
    this.#inHand.set(keyOf(nameOf(trial)), { name, since: Date.now(), doing: 'queued' });
    if (!this.#isTerminal) this.say(`Began ${name}`);
  }

  saw(trial: PlannedTrial, run: TrialRun, isPaused: boolean): void {
    const shown = this.#inHand.get(keyOf(nameOf(trial)));
    if (shown) shown.doing = isPaused ? 'paused' : doingIn(run);
    if (isPaused) this.#sayOnce('All runs are paused. `drover resume` lets the trials go on.');
    if (Date.now() - this.#drawnAt >= REDRAW_MS) this.#print([]);
  }

  retrying(trial: PlannedTrial, { message }: Infrastructure): void {
    this.say(`Trying ${labelOf(nameOf(trial))} again. ${message}`);
  }

  ended(trial: TrialResult, { trials }: EvaluationResults): void {
    const { verdict } = trial;
    const wasInHand = this.#inHand.delete(keyOf(trial));
    if (verdict.kind === 'not_run' && !wasInHand) return;
    const done = trials.filter((each) => each.verdict.kind !== 'not_run').length;
    const tally = `[${String(done).padStart(String(trials.length).length)}/${trials.length}]`;
    const [word, style] = VERDICTS[verdict.kind];
    const cause =
      verdict.cause === 'finished'
        ? []
        : [verdict.cause === 'cap' ? 'no room under the cap for now' : verdict.cause.replace('_', ' ')];
    const facts = [...cause, plural(trial.steps, 'step'), costOf([trial]), `total ${costOf(trials)}`];
    const line = `${tally} ${this.#styled(style, word)} ${labelOf(trial)}  ${this.#styled('dim', facts.join(', '))}`;
    this.#print([line, ...(verdict.kind === 'infrastructure' ? [`    ${printable(verdict.message)}`] : [])]);
  }

  say(text: string): void {
    this.#print([printable(text)]);
  }

  /** Takes the trials in hand off the screen. */
  close(): void {
    this.#inHand.clear();
    this.#print([]);
  }

  #sayOnce(text: string): void {
    if (!this.#said.has(text)) this.say(text);
    this.#said.add(text);
  }

  #print(lines: string[]): void {
    const live = this.#isTerminal ? this.#liveLines() : [];
    const erase = this.#linesDrawn > 0 ? `\r\x1b[${this.#linesDrawn}A\x1b[J` : '';
    const text = erase + [...lines, ...live].map((line) => `${line}\n`).join('');
    if (text !== '') process.stderr.write(text);
    this.#linesDrawn = live.length;
    this.#drawnAt = Date.now();
  }

  /** None may wrap or scroll away, since they are erased by their number. */
  #liveLines(): string[] {
    const { columns, rows } = process.stderr;
    return [...this.#inHand.values()].slice(0, (rows || 24) - 2).map(({ name, since, doing }) => {
      const line = printable(`  ${name}  ${duration(Date.now() - since)}  ${doing}`).replace(/\s/g, ' ');
      return this.#styled('dim', line.slice(0, (columns || 80) - 1));
    });
  }

  #styled(style: Style, text: string): string {
    return this.#isTerminal ? styled(style, text) : text;
  }
}

function labelOf(trial: TrialName): string {
  return `${trial.case} · ${trial.variant} #${trial.number}`;
}

function doingIn({ progress, stage }: TrialRun): string {
  if (progress?.outage) return progress.outage.message;
  if (stage === 'grading') return 'running the hidden checks';
  if (!progress) return 'queued';
  return progress.stage === 'verifying' ? "running the workflow's checks" : progress.stage;
}

/** Not what counts against the cap, which rises and falls with the reservations of calls in flight. */
function costOf(trials: readonly TrialResult[]): string {
  const total = (part: (usage: Usage) => number) => trials.reduce((sum, { usage }) => sum + part(usage), 0);
  if (trials.every(({ usage }) => usage.usd !== null)) return dollars(total(({ usd }) => usd ?? 0));
  return plural(
    total(({ inputTokens, outputTokens }) => inputTokens + outputTokens),
    'token',
  );
}
