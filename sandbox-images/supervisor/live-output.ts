import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { type Captured, DRAIN_MS, NO_OUTPUT } from './capture.ts';
import type { Pipe } from './pipes.ts';

/** An output that is passed on as it is written, and read no faster than it is taken. */
export class LiveOutput {
  readonly fd: number;
  readonly #socket: Socket;
  #hasExited = false;
  #isWaiting = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(pipe: Pipe) {
    this.fd = pipe.writeFd;
    this.#socket = new Socket({ fd: pipe.readFd, writable: false });
  }

  /** Call once, when the program has exited. */
  async finish(): Promise<Captured> {
    closeSync(this.fd);
    this.#hasExited = true;
    this.#setWaiting(this.#isWaiting);
    return NO_OUTPUT;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    this.#setWaiting(true);
    for await (const chunk of this.#socket) {
      this.#setWaiting(false);
      yield chunk;
      this.#setWaiting(true);
    }
  }

  /** A daemon may keep the pipe open for ever, so after the exit a silence counts as the end. */
  #setWaiting(isWaiting: boolean): void {
    this.#isWaiting = isWaiting;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!isWaiting || !this.#hasExited) return;
    // The event loop reads between a timer and an immediate, so a stall of our own is not taken for silence.
    const timer = setTimeout(() => setImmediate(() => this.#timer === timer && this.#socket.push(null)), DRAIN_MS);
    this.#timer = timer;
  }
}
