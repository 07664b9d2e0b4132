import { closeSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import type { OutputSize } from '../../core/protocol/calls.ts';
import type { Pipe } from './pipes.ts';

/** How long the children of a command that has exited get to finish writing. */
export const DRAIN_MS = 100;
const READ_BYTES = 64 * 1024;
/** Enough reads to empty the largest pipe, and few enough that a child that never stops writing cannot hold us. */
const MAX_READS = 16;

export interface Captured {
  size: OutputSize;
  chunks: Buffer[];
}

export const NO_OUTPUT: Captured = { size: { length: 0, omitted: 0 }, chunks: [] };

/** Collects one output of a command, keeping `maxBytes` of it: the last `tailBytes`, and the start. */
export class Capture {
  readonly #pipe: Pipe;
  readonly #socket: Socket;
  readonly #tailLimit: number;
  readonly #head: Buffer[] = [];
  #headRoom: number;
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #totalBytes = 0;

  constructor(pipe: Pipe, maxBytes: number, tailBytes = Math.floor(maxBytes / 2)) {
    this.#pipe = pipe;
    this.#tailLimit = tailBytes;
    this.#headRoom = maxBytes - this.#tailLimit;
    this.#socket = new Socket({ fd: pipe.readFd, writable: false });
    this.#socket.on('data', (chunk: Buffer) => this.#keep(chunk));
  }

  /** For the command to write to. */
  get fd(): number {
    return this.#pipe.writeFd;
  }

  /** Call once, when the command has exited. */
  async finish(): Promise<Captured> {
    closeSync(this.#pipe.writeFd);
    if (!this.#readToEnd()) {
      await new Promise((resolve) => {
        setTimeout(resolve, DRAIN_MS);
        this.#socket.once('end', resolve);
      });
      this.#readToEnd();
    }
    // A background child may write for as long as it lives. Closing the pipe would kill it, so its output is dropped.
    this.#socket.removeAllListeners('data').resume();

    this.#trimTail();
    const chunks = [...this.#head.splice(0), ...this.#tail.splice(0)];
    const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    return { size: { length, omitted: this.#totalBytes - length }, chunks };
  }

  /** Takes what is in the pipe now, without waiting for the event loop, and says whether every writer has gone. */
  #readToEnd(): boolean {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    for (let reads = 0; reads < MAX_READS && !this.#socket.destroyed; reads += 1) {
      let length: number;
      try {
        length = readSync(this.#pipe.readFd, buffer);
      } catch {
        return false;
      }
      if (length === 0) this.#socket.destroy();
      else this.#keep(Buffer.from(buffer.subarray(0, length)));
    }
    return this.#socket.destroyed;
  }

  #keep(chunk: Buffer): void {
    this.#totalBytes += chunk.length;
    const headBytes = Math.min(chunk.length, this.#headRoom);
    if (headBytes > 0) this.#head.push(chunk.subarray(0, headBytes));
    this.#headRoom -= headBytes;
    if (headBytes === chunk.length) return;

    this.#tail.push(chunk.subarray(headBytes));
    this.#tailBytes += chunk.length - headBytes;
    if (this.#tailBytes > 2 * this.#tailLimit) this.#trimTail();
  }

  #trimTail(): void {
    if (this.#tailBytes <= this.#tailLimit) return;
    this.#tail = [Buffer.concat(this.#tail).subarray(this.#tailBytes - this.#tailLimit)];
    this.#tailBytes = this.#tailLimit;
  }
}
