import type { Duplex, Readable, Writable } from 'node:stream';
import { messageOf } from '../errors.ts';
import { Channel } from './channel.ts';
import { encodeFrame, type Frame, FrameParser, ProtocolError } from './frames.ts';

/** How many channels each side may have open. */
const MAX_CHANNELS = 256;
const MAX_UNFLUSHED_FRAMES = 16_384;
const HEARTBEAT_MS = 1_000;

/** The worker numbers its channels 1, 3, 5 and the supervisor 2, 4, 6. `patience` is in missed heartbeats. */
const SIDES = {
  worker: { firstId: 1, patience: 60 },
  supervisor: { firstId: 2, patience: 10 },
};

export interface LinkOptions {
  side: keyof typeof SIDES;
  input: Readable;
  output: Writable;
  /** The peer opened a channel. */
  onChannel(channel: Duplex): void;
  /** Called at most once, and not after `close`, with what the peer did: "closed its stream". */
  onLost(what: string): void;
}

/** Many channels over one pair of streams, to a peer that is not trusted. */
export class Link {
  readonly #options: LinkOptions;
  readonly #parser = new FrameParser();
  readonly #ours = new Map<number, Channel>();
  readonly #theirs = new Map<number, Channel>();
  readonly #waitingToOpen: ((channel: Channel) => void)[] = [];
  readonly #heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
  #nextId: number;
  #missedBeats = 0;
  #unflushed = 0;
  #isClosed = false;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.#nextId = SIDES[options.side].firstId;
    const onEnded = () => this.#lose('closed its stream');
    options.input.on('end', onEnded).on('close', onEnded).on('error', onEnded);
    options.output.on('error', onEnded);
    options.input.on('data', (chunk: Buffer) => this.#read(chunk));
  }

  /** Waits while too many channels are open. On a closed link, the channel is closed too. */
  open(): Promise<Duplex> {
    return new Promise((resolve) => {
      this.#waitingToOpen.push(resolve);
      this.#openWaiting();
    });
  }

  /** Closes every channel. The two streams are left to their owner. */
  close(): void {
    this.#isClosed = true;
    clearInterval(this.#heartbeat);
    for (const channel of [...this.#ours.values(), ...this.#theirs.values()]) channel.destroy();
    this.#openWaiting();
  }

  #read(chunk: Buffer): void {
    if (this.#isClosed) return;
    this.#missedBeats = 0;
    try {
      for (const frame of this.#parser.parse(chunk)) {
        if (!this.#isClosed) this.#dispatch(frame);
      }
    } catch (error) {
      this.#lose(error instanceof ProtocolError ? `sent ${error.message}` : `caused an error: ${messageOf(error)}`);
    }
  }

  #dispatch(frame: Frame): void {
    const id = frame.channel;
    const channels = this.#channelsLike(id);
    if (frame.type === 'heartbeat') return;
    if (frame.type === 'open') {
      if (channels === this.#ours || channels.has(id)) throw new ProtocolError('a channel id that is not free');
      if (channels.size === MAX_CHANNELS) throw new ProtocolError(`more than ${MAX_CHANNELS} channels`);
      this.#options.onChannel(this.#addChannel(id));
      return;
    }
    const channel = channels.get(id);
    if (channel === undefined) throw new ProtocolError('a frame for no channel');
    channel.receive(frame);
    this.#forgetIfReleased(id);
  }

  #channelsLike(id: number): Map<number, Channel> {
    return id % 2 === this.#nextId % 2 ? this.#ours : this.#theirs;
  }

  #addChannel(id: number): Channel {
    const channel = new Channel((type, payload, onFlushed) => {
      this.#write(encodeFrame(type, id, payload), onFlushed);
      if (type === 'close') this.#forgetIfReleased(id);
    });
    this.#channelsLike(id).set(id, channel);
    return channel;
  }

  #forgetIfReleased(id: number): void {
    const channels = this.#channelsLike(id);
    if (!channels.get(id)?.isReleased) return;
    channels.delete(id);
    this.#openWaiting();
  }

  #openWaiting(): void {
    while (this.#isClosed || this.#ours.size < MAX_CHANNELS) {
      const resolve = this.#waitingToOpen.shift();
      if (resolve === undefined) return;
      const id = this.#nextId;
      this.#nextId += 2;
      const channel = this.#addChannel(id);
      this.#write(encodeFrame('open', id));
      resolve(this.#isClosed ? channel.destroy() : channel);
    }
  }

  #write(frame: Buffer, onFlushed?: () => void): void {
    if (this.#unflushed === MAX_UNFLUSHED_FRAMES) this.#lose('stopped reading');
    if (this.#isClosed) return;
    this.#unflushed += 1;
    this.#options.output.write(frame, () => {
      this.#unflushed -= 1;
      onFlushed?.();
    });
  }

  /** Silence is counted in our own beats, so time that we spent stalled or asleep is not held against the peer. */
  #beat(): void {
    this.#missedBeats += 1;
    if (this.#missedBeats > SIDES[this.#options.side].patience) this.#lose('stopped answering');
    else this.#write(encodeFrame('heartbeat', 0));
  }

  #lose(what: string): void {
    if (this.#isClosed) return;
    this.close();
    this.#options.onLost(what);
  }
}
