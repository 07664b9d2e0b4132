import type { Readable, Writable } from 'node:stream';
import type { Body } from './calls.ts';
import { ProtocolError } from './frames.ts';

const LENGTH_BYTES = 4;

/** Sends a head and a body, and ends the channel. Stops early if the channel closes; throws only what `body` throws. */
export async function writeMessage(channel: Writable, head: object, body: Body): Promise<void> {
  const json = Buffer.from(JSON.stringify(head));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(json.length);
  channel.write(Buffer.concat([length, json]));
  for await (const chunk of body) {
    await new Promise((resolve) => channel.write(chunk, resolve));
    if (channel.destroyed) return;
  }
  channel.end();
}

/** Reads the message on a channel. Every method throws a `ProtocolError` if the message is cut short. */
export class MessageReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #unread: Buffer = Buffer.alloc(0);

  constructor(channel: Readable) {
    this.#chunks = channel.iterator({ destroyOnReturn: false });
  }

  async head(maxBytes: number): Promise<unknown> {
    const length = (await this.bytes(LENGTH_BYTES)).readUInt32BE();
    if (length > maxBytes) throw new ProtocolError('an oversized message');
    const json = (await this.bytes(length)).toString();
    try {
      return JSON.parse(json);
    } catch {
      throw new ProtocolError('a message that is not JSON');
    }
  }

  async bytes(length: number): Promise<Buffer> {
    const bytes = Buffer.alloc(length);
    for (let filled = 0; filled < length; ) {
      const chunk = await this.#next();
      if (chunk === undefined) throw new ProtocolError('part of a message');
      const copied = chunk.copy(bytes, filled);
      this.#unread = chunk.subarray(copied);
      filled += copied;
    }
    return bytes;
  }

  async *rest(): AsyncGenerator<Buffer> {
    for (let chunk = await this.#next(); chunk !== undefined; chunk = await this.#next()) yield chunk;
  }

  async #next(): Promise<Buffer | undefined> {
    const unread = this.#unread;
    this.#unread = unread.subarray(unread.length);
    if (unread.length > 0) return unread;
    try {
      const next = await this.#chunks.next();
      return next.done ? undefined : next.value;
    } catch (cause) {
      throw new ProtocolError('part of a message', { cause });
    }
  }
}
