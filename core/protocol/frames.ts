/** A frame is one byte of type, four of channel id, four of payload length, and the payload. Numbers are big-endian. */
const HEADER_BYTES = 9;
const TYPES = ['open', 'data', 'credit', 'end', 'close', 'heartbeat'] as const;
const NOTHING = Buffer.alloc(0);

export const MAX_PAYLOAD_BYTES = 64 * 1024;

export interface Frame {
  type: (typeof TYPES)[number];
  channel: number;
  /** Empty in every type but `data`. */
  payload: Buffer;
}

/** The peer broke the protocol, so nothing more that it says can be believed. */
export class ProtocolError extends Error {}

export function encodeFrame(type: Frame['type'], channel: number, payload: Uint8Array = NOTHING): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
  frame.writeUInt8(TYPES.indexOf(type), 0);
  frame.writeUInt32BE(channel, 1);
  frame.writeUInt32BE(payload.length, 5);
  frame.set(payload, HEADER_BYTES);
  return frame;
}

/** Cuts a stream of bytes into frames. It holds at most one unfinished frame, and judges each by its header alone. */
export class FrameParser {
  readonly #header = Buffer.alloc(HEADER_BYTES);
  /** The frame whose payload is arriving. Without one, a header is. */
  #frame: Frame | undefined;
  #filled = 0;

  /** The frames that `chunk` completes. Throws a `ProtocolError` at the first bad header. */
  *parse(chunk: Buffer): Generator<Frame> {
    let offset = 0;
    for (;;) {
      const part = this.#frame?.payload ?? this.#header;
      const copied = chunk.copy(part, this.#filled, offset);
      offset += copied;
      this.#filled += copied;
      if (this.#filled < part.length) return;

      const finished = this.#frame;
      this.#filled = 0;
      this.#frame = finished ? undefined : blankFrame(this.#header);
      if (finished) yield finished;
    }
  }
}

function blankFrame(header: Buffer): Frame {
  const type = TYPES[header.readUInt8(0)];
  const length = header.readUInt32BE(5);
  if (type === undefined) throw new ProtocolError('a frame of an unknown type');
  if (length > (type === 'data' ? MAX_PAYLOAD_BYTES : 0)) throw new ProtocolError(`an oversized ${type} frame`);
  return { type, channel: header.readUInt32BE(1), payload: length === 0 ? NOTHING : Buffer.alloc(length) };
}
