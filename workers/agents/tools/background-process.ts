import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessExit, SandboxProcess } from '../../../core/ports/sandbox.ts';
import { count } from '../../../core/text/format.ts';
import { printable } from '../../../support/terminal.ts';

/** Of output that nobody has asked for yet, this much of the end is held. */
const HELD_CHARACTERS = 500_000;

/** A command that runs on while the agent does other things. Its output is always read, so that it is never held up. */
export class BackgroundProcess {
  /** Null while it runs. */
  exit: ProcessExit | null = null;
  readonly #process: SandboxProcess;
  readonly #ended: Promise<void>;
  #unread = '';
  #dropped = 0;

  constructor(process: SandboxProcess) {
    this.#process = process;
    process.stdin.end();
    this.#ended = this.#follow();
    this.#ended.catch(() => {});
  }

  /** Waits until it ends, or for `ms` at most. Rejects if the sandbox has ended. */
  async wait(ms: number): Promise<void> {
    const waiting = new AbortController();
    await Promise.race([this.#ended, delay(ms, undefined, { signal: waiting.signal })]).finally(() => waiting.abort());
  }

  stop(): Promise<void> {
    this.#process.kill();
    return this.#ended;
  }

  /** What it has printed since this was last called. */
  takeOutput(): string {
    const gap = this.#dropped > 0 ? `[… ${count(this.#dropped)} characters left out …]\n` : '';
    const output = gap + printable(this.#unread).trimEnd();
    [this.#unread, this.#dropped] = ['', 0];
    return output;
  }

  async #follow(): Promise<void> {
    for await (const text of this.#process.stdout.setEncoding('utf8')) this.#hold(text);
    const exit = await this.#process.exited;
    this.#hold(exit.stderr);
    this.exit = exit;
  }

  #hold(text: string): void {
    this.#unread += text;
    if (this.#unread.length <= 2 * HELD_CHARACTERS) return;
    this.#dropped += this.#unread.length - HELD_CHARACTERS;
    this.#unread = this.#unread.slice(-HELD_CHARACTERS).replace(/^[\udc00-\udfff]/, '');
  }
}
