import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeFrame, FrameParser, MAX_PAYLOAD_BYTES, ProtocolError } from '../../core/protocol/frames.ts';

const SEEDED = { seed: 20_261_225, numRuns: 500 };

const channel = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const frame = fc.oneof(
  fc.record({ type: fc.constant('data'), channel, payload: fc.uint8Array({ maxLength: 200 }).map(Buffer.from) }),
  fc.record({
    type: fc.constantFrom('open', 'credit', 'end', 'close', 'heartbeat'),
    channel,
    payload: fc.constant(Buffer.alloc(0)),
  }),
);
const cuts = fc.array(fc.nat(40));

function encode(frames) {
  return Buffer.concat(frames.map(({ type, channel, payload }) => encodeFrame(type, channel, payload)));
}

/** Parses `bytes` in pieces of the given sizes, and then the rest. */
function parse(bytes, sizes = []) {
  const parser = new FrameParser();
  const frames = [];
  let offset = 0;
  try {
    for (const size of [...sizes, bytes.length]) {
      for (const parsed of parser.parse(bytes.subarray(offset, offset + size))) frames.push(parsed);
      offset += size;
    }
    return { frames };
  } catch (error) {
    return { frames, error };
  }
}

test('frames come out as they went in, wherever the stream is cut', () => {
  fc.assert(
    fc.property(fc.array(frame), cuts, (frames, sizes) => {
      expect(parse(encode(frames), sizes)).toEqual({ frames });
    }),
    SEEDED,
  );
});

test('a damaged stream gives only frames that it really holds, and no error but a ProtocolError', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const damaged = fc.tuple(fc.array(frame, { minLength: 1 }), damage).map(([frames, changes]) => {
    const bytes = encode(frames);
    for (const [at, value] of changes) bytes[at % bytes.length] = value;
    return bytes;
  });
  fc.assert(
    fc.property(fc.oneof(damaged, fc.uint8Array({ maxLength: 200 }).map(Buffer.from)), cuts, (bytes, sizes) => {
      const { frames, error } = parse(bytes, sizes);
      expect(error === undefined || error instanceof ProtocolError).toBe(true);
      expect(bytes.subarray(0, encode(frames).length)).toEqual(encode(frames));
      expect({ frames, error }).toEqual(parse(bytes));
    }),
    SEEDED,
  );
});

test('the largest frame passes, and a larger one is refused on its header alone', () => {
  const sized = (length) => encodeFrame('data', 1, Buffer.alloc(length));
  expect(parse(sized(MAX_PAYLOAD_BYTES)).frames[0].payload.length).toBe(MAX_PAYLOAD_BYTES);
  expect(parse(sized(MAX_PAYLOAD_BYTES + 1).subarray(0, 9)).error).toBeInstanceOf(ProtocolError);
});

test('only a data frame has a payload', () => {
  expect(parse(encodeFrame('heartbeat', 0, Buffer.from('x'))).error).toBeInstanceOf(ProtocolError);
});
