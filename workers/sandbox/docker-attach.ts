import { type Duplex, Transform, type TransformCallback } from 'node:stream';
import type Docker from 'dockerode';
import type { StderrTail } from './machine.ts';

/** One byte that names the stream, three unused, and four of length. */
const HEADER_BYTES = 8;
const STDOUT = 1;

/** A container's standard input, and its two outputs interleaved. */
export function attach({ id, modem }: Docker.Container): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const request = {
      method: 'POST',
      path: `/containers/${id}/attach?`,
      options: { stream: true, stdin: true, stdout: true, stderr: true },
      // dockerode's own `attach` repeats its options as a body, which the engine can take for the container's input.
      file: Buffer.alloc(0),
      hijack: true,
      isStream: true,
      statusCodes: {},
    };
    modem.dial(request, (error: unknown, socket: unknown) => (error ? reject(error) : resolve(socket as Duplex)));
  });
}

/**
 * Passes on the standard output of an attach stream. dockerode's own splitter recurses once for every write that it
 * finds in a chunk, which a sandbox could use to overflow the worker's stack.
 */
export class StdoutFilter extends Transform {
  readonly #stderr: StderrTail;
  readonly #header = Buffer.alloc(HEADER_BYTES);
  #headerFilled = 0;
  #payloadLeft = 0;

  constructor(stderr: StderrTail) {
    super();
    this.#stderr = stderr;
  }

  override _transform(chunk: Buffer, _encoding: BufferEncoding, done: TransformCallback): void {
    let rest = chunk;
    while (rest.length > 0) {
      rest = rest.subarray(this.#payloadLeft > 0 ? this.#takePayload(rest) : this.#takeHeader(rest));
    }
    done();
  }

  #takeHeader(bytes: Buffer): number {
    const taken = bytes.copy(this.#header, this.#headerFilled);
    this.#headerFilled = (this.#headerFilled + taken) % HEADER_BYTES;
    if (this.#headerFilled === 0) this.#payloadLeft = this.#header.readUInt32BE(4);
    return taken;
  }

  #takePayload(bytes: Buffer): number {
    const payload = bytes.subarray(0, this.#payloadLeft);
    this.#payloadLeft -= payload.length;
    if (this.#header[0] === STDOUT) this.push(payload);
    else this.#stderr.append(payload);
    return payload.length;
  }
}

/** Takes an attach stream, and keeps the end of both its outputs. */
export function outputInto(tail: StderrTail): StdoutFilter {
  return new StdoutFilter(tail).on('data', (chunk: Buffer) => tail.append(chunk));
}
