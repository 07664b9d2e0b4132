import { Agent } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import type { Line } from '../upstream-proxy.ts';

/** Under the five seconds after which many servers hang up, perhaps just as a request sets out. */
const IDLE_MS = 4_000;

/** One connection for one request after another, since an install makes thousands. It is opened again once it has gone. */
export class ReusedLine {
  readonly #open: () => Promise<Line>;
  readonly #agent = new Agent({ keepAlive: true });
  #line: Line | undefined;
  #isClosed = false;

  constructor(open: () => Promise<Line>) {
    this.#open = open;
    Object.assign(this.#agent, {
      createConnection: () => this.#line?.socket,
      // The agent ends a spare socket whose timer runs out, and lets a busy one be.
      keepSocketAlive: (socket: Line['socket']) => Boolean(socket.setTimeout(IDLE_MS)),
    });
  }

  /** For one request, to be made at once and with `agent`. */
  async take(): Promise<{ line: Line; agent: Agent }> {
    // The agent gets a socket back a moment after the end of an answer.
    await setImmediate();
    if (this.#isClosed) throw new Error('The client has left.');
    const spares = Object.values(this.#agent.freeSockets).flat();
    if (!this.#line?.socket.writable || this.#line.socket.readableEnded || !spares.includes(this.#line.socket)) {
      this.#line?.socket.destroy();
      this.#line = await this.#open();
    }
    return { line: this.#line, agent: this.#agent };
  }

  close(): void {
    this.#isClosed = true;
    this.#line?.socket.destroy();
  }
}
