import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { encodeFrame } from '../../core/protocol/frames.ts';
import { Link } from '../../core/protocol/link.ts';
import { until } from '../support/until.ts';

function startLink(
  side,
  { input = new PassThrough(), output = new PassThrough().resume(), onChannel = () => {} } = {},
) {
  const losses = [];
  const link = new Link({ side, input, output, onChannel, onLost: (what) => losses.push(what) });
  onTestFinished(() => link.close());
  return { link, input, losses };
}

/** The worker's link to a supervisor that handles each channel with `onChannel`. */
function startPair(onChannel) {
  const [up, down] = [new PassThrough(), new PassThrough()];
  startLink('supervisor', { input: down, output: up, onChannel });
  return startLink('worker', { input: up, output: down });
}

const echo = (channel) => channel.pipe(channel);

describe('between honest peers', () => {
  test('carries many times its window each way', async () => {
    const channel = await startPair(echo).link.open();
    const sent = randomBytes(5_000_000);
    channel.end(sent);
    expect((await buffer(channel)).equals(sent)).toBe(true);
  });

  test('a reader that stalls holds up its own writer and no other', async () => {
    const accepted = [];
    const { link } = startPair((channel) => accepted.push(channel) > 1 && echo(channel));
    const stalled = await link.open();
    stalled.end(Buffer.alloc(5_000_000));
    expect(await text((await link.open()).end('through'))).toBe('through');
    await until(() => accepted[0].readableLength >= 2 ** 20);
    expect(accepted[0].readableLength).toBe(2 ** 20);
    expect(stalled.writableFinished).toBe(false);
    expect((await buffer(accepted[0])).length).toBe(5_000_000);
  });

  test('channels past the limit wait their turn, and abandoned ones free their places', async () => {
    const { link, losses } = startPair(echo);
    const uses = Array.from({ length: 1_500 }, async (_, index) => {
      const channel = (await link.open()).end(String(index));
      if (index % 2 === 0) expect(await text(channel)).toBe(String(index));
      else channel.destroy();
    });
    await Promise.all(uses);
    expect(losses).toEqual([]);
  });

  test('what was sent in full stays readable after the sender has closed', async () => {
    const accepted = [];
    const { link } = startPair((channel) => accepted.push(channel.end('last words', () => channel.destroy())));
    const channel = await link.open();
    await until(() => accepted[0]?.closed);
    expect(await text(channel)).toBe('last words');
  });

  test('a channel that is given up does not look complete', async () => {
    const channel = await startPair((peer) => peer.write('part', () => peer.destroy())).link.open();
    await expect(text(channel)).rejects.toThrow('Premature close');
  });

  test('the end of the stream closes every channel, and those opened later', async () => {
    const { link, input, losses } = startLink('worker');
    const channel = await link.open();
    input.end();
    await once(channel, 'close');
    expect(losses).toEqual(['closed its stream']);
    expect((await link.open()).destroyed).toBe(true);
  });
});

describe('against a peer that breaks the rules', () => {
  const open = encodeFrame('open', 2);
  const data = encodeFrame('data', 2, Buffer.from('x'));
  const end = encodeFrame('end', 2);

  test.each([
    ['a frame of an unknown type', [Buffer.from('plain text')]],
    ['a frame for no channel', [data]],
    ['a channel id that is not free', [open, open]],
    ['a channel id that is not free', [encodeFrame('open', 1)]],
    ['more than 256 channels', Array.from({ length: 257 }, (_, index) => encodeFrame('open', index * 2))],
    ['more data than its credit allows', [open, ...Array(17).fill(data)]],
    ['credit for data that was never sent', [open, encodeFrame('credit', 2)]],
    ['a frame after the end of a channel', [open, end, data]],
    ['a frame on a closed channel', [open, end, encodeFrame('close', 2), data]],
  ])('is lost on %s', async (violation, frames) => {
    const { input, losses } = startLink('worker');
    input.write(Buffer.concat(frames));
    await until(() => losses.length > 0);
    expect(losses).toEqual([`sent ${violation}`]);
  });

  test('is lost when replies pile up unread', async () => {
    const { input, losses } = startLink('worker', { output: new Writable({ write() {} }) });
    input.write(
      Buffer.concat(
        Array(20_000)
          .fill([open, encodeFrame('close', 2)])
          .flat(),
      ),
    );
    await until(() => losses.length > 0);
    expect(losses).toEqual(['stopped reading']);
  });

  test('no sequence of frames does worse than lose the link', async () => {
    const frame = fc
      .tuple(fc.constantFrom('data', 'data', 'credit', 'end', 'close', 'open', 'heartbeat'), fc.nat({ max: 2 }))
      .map(([type, id]) => encodeFrame(type, id, Buffer.from(type === 'data' ? 'x' : '')));
    const property = fc.asyncProperty(fc.array(frame, { maxLength: 30 }), async (frames) => {
      const channels = [];
      const { link, input, losses } = startLink('worker', { onChannel: (channel) => channels.push(echo(channel)) });
      channels.push(await link.open());
      for (const bytes of [encodeFrame('open', 0), open, ...frames]) {
        input.write(bytes);
        await turn();
      }
      input.end();
      await once(input, 'close');
      expect(losses).toEqual([expect.stringMatching(/^sent |^closed its stream$/)]);
      expect(channels.every((channel) => channel.destroyed)).toBe(true);
    });
    await fc.assert(property, { seed: 20_261_225, numRuns: 300 });
  });
});

describe('heartbeats', () => {
  function useFakeIntervals() {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
    onTestFinished(() => vi.useRealTimers());
  }

  test('keep an idle link alive', async () => {
    useFakeIntervals();
    const { link } = startPair(echo);
    await vi.advanceTimersByTimeAsync(200_000);
    expect(await text((await link.open()).end('alive'))).toBe('alive');
  });

  test.each([
    ['supervisor', 10],
    ['worker', 60],
  ])('the %s gives up after %i silent seconds of its own, whatever the clock says', (side, seconds) => {
    useFakeIntervals();
    const { losses } = startLink(side);
    vi.setSystemTime(Date.now() + 3_600_000);
    vi.advanceTimersByTime(seconds * 1_000);
    expect(losses).toEqual([]);
    vi.advanceTimersByTime(1_000);
    expect(losses).toEqual(['stopped answering']);
  });
});
