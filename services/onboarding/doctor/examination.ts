import { messageOf, Outage, Refusal } from '../../../core/errors.ts';
import type { Log } from '../../../core/ports/log.ts';
import { type Redact, redactData } from '../../../support/redact.ts';

const PATIENCE_MS = 90_000;

export interface Verdict {
  status: 'passed' | 'warning' | 'failed' | 'skipped';
  message: string;
  fix?: string;
  output?: string;
}

export interface Finding extends Verdict {
  /** What was tried, such as `Model default`. */
  name: string;
}

/** Told of everything as it happens, with secrets redacted. */
export interface Onlooker {
  heading(text: string): void;
  began(name: string): void;
  progress(line: string): void;
  found(finding: Finding): void;
}

/** A text alone says what passed. */
type Attempt = (signal: AbortSignal) => Promise<string | Verdict>;

interface Terms {
  /** Unless all of these went well, it is skipped. */
  needs?: readonly Finding[];
  /**
   * - `prompt`, the default, is given up at its deadline or an interruption.
   * - `long` has deadlines of its own, and is trusted to end by itself once its signal aborts.
   * - `write` is waited for through an interruption, so that what it makes can be removed.
   * - `undo` is also begun after one.
   */
  kind?: 'prompt' | 'long' | 'write' | 'undo';
}

export function warning(message: string, fix: string): Verdict {
  return { status: 'warning', message, fix };
}

export function skipped(message: string): Verdict {
  return { status: 'skipped', message };
}

export function wentWell({ status }: Finding): boolean {
  return status === 'passed' || status === 'warning';
}

/** Runs checks one at a time, and goes on whatever they find. */
export class Examination {
  readonly findings: Finding[] = [];
  /** For the code that a check calls: its ordinary lines are progress, and its warnings are findings. */
  readonly log: Log;
  readonly #onlooker: Onlooker;
  readonly #redact: Redact;
  readonly #interrupted: AbortSignal;
  readonly #logged = new Set<string>();

  constructor(onlooker: Onlooker, redact: Redact, interrupted: AbortSignal) {
    this.#onlooker = onlooker;
    this.#redact = redact;
    this.#interrupted = interrupted;
    const warn: Log['warn'] = (_, message) => void this.#logged.add(message);
    const info: Log['info'] = (_, message) => onlooker.progress(redact(message));
    this.log = { debug() {}, info, warn, error: warn, child: () => this.log };
  }

  heading(text: string): void {
    if (!this.#interrupted.aborted) this.#onlooker.heading(this.#redact(text));
  }

  note(name: string, verdict: Verdict): Finding {
    const finding = redactData({ name, ...verdict }, this.#redact);
    this.findings.push(finding);
    this.#onlooker.found(finding);
    return finding;
  }

  /** Never throws. */
  async check(name: string, { needs = [], kind = 'prompt' }: Terms, attempt: Attempt): Promise<Finding> {
    if (this.#interrupted.aborted && kind !== 'undo') return { name, ...skipped('Interrupted.') };
    const lacking = needs.filter((need) => !wentWell(need)).map((need) => need.name);
    if (lacking.length > 0) return this.note(name, skipped(`Not tried. It needs: ${lacking.join(', ')}.`));

    this.#onlooker.began(this.#redact(name));
    this.#logged.clear();
    const verdict = await this.#attempt(kind, attempt).catch((error) =>
      this.#interrupted.aborted && (kind === 'prompt' || kind === 'long') ? skipped('Interrupted.') : failureOf(error),
    );
    const finding = this.note(name, typeof verdict === 'string' ? { status: 'passed', message: verdict } : verdict);
    if (wentWell(finding)) for (const message of this.#logged) this.note(name, { status: 'warning', message });
    return finding;
  }

  /** As `check`, for one that later checks take something from. They name the finding in their `needs`. */
  async obtain<Value>(
    name: string,
    terms: Terms,
    attempt: (signal: AbortSignal) => Promise<[Value, string | Verdict]>,
  ): Promise<[Finding, () => Value]> {
    let obtained: { value: Value } | undefined;
    const finding = await this.check(name, terms, async (signal) => {
      const [value, verdict] = await attempt(signal);
      obtained = { value };
      return verdict;
    });
    const take = () => {
      if (!obtained) throw new Error(`A check used "${name}" without needing it.`);
      return obtained.value;
    };
    return [finding, take];
  }

  async #attempt(kind: Terms['kind'], attempt: Attempt): Promise<string | Verdict> {
    if (kind === 'long') return attempt(this.#interrupted);
    const late = new AbortController();
    const silence = new Outage('It', `no answer came in ${PATIENCE_MS / 1000} seconds`);
    const timer = setTimeout(() => late.abort(silence), PATIENCE_MS);
    const signal = kind === 'prompt' ? AbortSignal.any([late.signal, this.#interrupted]) : late.signal;
    const givenUp = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    return Promise.race([givenUp, attempt(signal)]).finally(() => clearTimeout(timer));
  }
}

export function failureOf(error: unknown): Verdict {
  const message = messageOf(error).replace(/(?<![.?!])$/, '.');
  if (error instanceof Refusal) return { status: 'failed', message, fix: error.fix, output: error.output };
  if (error instanceof Outage) {
    const fix =
      "Check its address in the workflow and this machine's network or proxy. If it is down, try again later.";
    return { status: 'failed', message, fix };
  }
  const output = error instanceof Error ? error.stack : undefined;
  return { status: 'failed', message: `Drover itself failed: ${message}`, fix: 'Please report this.', output };
}
