import { Duplex } from 'node:stream';
import { type Frame, MAX_PAYLOAD_BYTES, ProtocolError } from './frames.ts';

/** How many data frames may be unread. Counting frames, not bytes, also bounds a flood of tiny ones. */
const WINDOW = 16;
/** How many more data frames one credit frame allows. */
const CREDIT = WINDOW / 2;

/** `onFlushed` is called once the frame has left this process. */
export type SendFrame = (type: Frame['type'], payload?: Uint8Array, onFlushed?: () => void) => void;

/**
 * One two-way stream among many on a link. A slow reader holds up its own channel and no other.
 * A channel that the peer gives up closes without an `end` or an `error` event.
 */
export class Channel extends Duplex {
  readonly #send: SendFrame;
  #maySend = WINDOW;
  #mayReceive = WINDOW;
  #peerEnded = false;
  #peerClosed = false;
  #resumeWrite: (() => void) | undefined;

  constructor(send: SendFrame) {
    // With this mark `_read` means that the reader has taken everything, which is when credit is due.
    super({ readableHighWaterMark: 1 });
    this.#send = send;
  }

  /** Each side sends `close` as its last frame. Once both have, nothing is in flight and the id can be forgotten. */
  get isReleased(): boolean {
    return this.destroyed && this.#peerClosed;
  }

  /** Throws a `ProtocolError` for a frame that the peer had no right to send. */
  receive({ type, payload }: Frame): void {
    if (this.#peerClosed) throw new ProtocolError('a frame on a closed channel');
    if (type === 'credit') this.#onCredit();
    else if (type === 'close') this.#onClose();
    else if (this.#peerEnded) throw new ProtocolError('a frame after the end of a channel');
    else if (type === 'end') this.#onEnd();
    else this.#onData(payload);
  }

  override _read(): void {
    while (WINDOW - this.#mayReceive >= CREDIT) {
      this.#mayReceive += CREDIT;
      this.#send('credit');
    }
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    if (chunk.length === 0 || this.destroyed || this.#peerClosed) {
      done();
    } else if (this.#maySend === 0) {
      this.#resumeWrite = () => this._write(chunk, encoding, done);
    } else {
      this.#maySend -= 1;
      // Waiting for the flush keeps a peer that grants credit without reading from filling our memory.
      this.#send('data', chunk.subarray(0, MAX_PAYLOAD_BYTES), () =>
        this._write(chunk.subarray(MAX_PAYLOAD_BYTES), encoding, done),
      );
    }
  }

  override _final(done: () => void): void {
    this.#send('end');
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#send('close');
    this.#wakeWriter();
    done(error);
  }

  #onData(payload: Buffer): void {
    if (this.#mayReceive === 0) throw new ProtocolError('more data than its credit allows');
    this.#mayReceive -= 1;
    if (!this.destroyed) this.push(payload);
  }

  #onCredit(): void {
    this.#maySend += CREDIT;
    if (this.#maySend > WINDOW) throw new ProtocolError('credit for data that was never sent');
    this.#wakeWriter();
  }

  #onEnd(): void {
    this.#peerEnded = true;
    this.push(null);
  }

  #onClose(): void {
    this.#peerClosed = true;
    // What a peer sent in full stays readable.
    if (this.#peerEnded && !this.readableEnded) this.once('end', () => this.destroy());
    else this.destroy();
    this.#wakeWriter();
  }

  #wakeWriter(): void {
    const resume = this.#resumeWrite;
    this.#resumeWrite = undefined;
    resume?.();
  }
}
