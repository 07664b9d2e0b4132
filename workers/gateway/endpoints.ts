import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { RequestHandler } from '../../core/ports/sandbox.ts';
import { Declined, decline } from './declined.ts';

const MIB = 2 ** 20;
const MAX_BODY_BYTES = 32 * MIB;
/** For all of one sandbox's open requests together. */
const MAX_HELD_BYTES = 128 * MIB;
const MAX_REQUESTS = 128;

const tooLarge = () => new Declined(413, `Drover takes a request body of at most ${MAX_BODY_BYTES / MIB} MiB.`);
const tooBusy = () => new Declined(429, 'This sandbox has too many requests open to Drover. Wait for some to end.');

/** What the worker itself serves to a sandbox, on the gateway's port. */
export class Endpoints {
  /** The gateway's address as seen from inside. */
  origin = 'http://127.0.0.1';
  readonly #handlers = new Map<string, RequestHandler>();
  /** A `Request` has to be held somewhere: once it is collected, its signal no longer follows ours. */
  readonly #open = new Map<IncomingMessage, Request | null>();
  #heldBytes = 0;

  add(path: string, handler: RequestHandler): string {
    this.#handlers.set(path, handler);
    return this.origin + path;
  }

  /** Answers the request if it is for one of these. A client that ignores `NO_PROXY` names the whole URL. */
  take(incoming: IncomingMessage, response: ServerResponse): boolean {
    const target = incoming.url?.startsWith('/') ? this.origin + incoming.url : (incoming.url ?? '');
    const url = URL.canParse(target) ? new URL(target) : undefined;
    if (url?.origin !== this.origin) return false;
    const [, handler] = [...this.#handlers].find(([path]) => `${url.pathname}/`.startsWith(`${path}/`)) ?? [];
    if (handler) void this.#answer(handler, url, incoming, response);
    return handler !== undefined;
  }

  async #answer(handler: RequestHandler, url: URL, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const left = new AbortController();
    const leave = () => response.writableFinished || left.abort();
    response.once('close', leave);
    const chunks: Buffer[] = [];
    let length = 0;
    this.#open.set(incoming, null);
    try {
      if (this.#open.size > MAX_REQUESTS) throw tooBusy();
      if (Number(incoming.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
      for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
        length += chunk.length;
        this.#heldBytes += chunk.length;
        if (length > MAX_BODY_BYTES) throw tooLarge();
        if (this.#heldBytes > MAX_HELD_BYTES) throw tooBusy();
        chunks.push(chunk);
      }
      const request = toRequest(incoming, url, Buffer.concat(chunks.splice(0)), left.signal);
      this.#open.set(incoming, request);
      await send(await handler(request), response);
    } catch (error) {
      // The rest is read and dropped, since many clients look for an answer only when they have sent everything.
      incoming.resume();
      decline(response, error instanceof Declined ? error : new Declined(500, 'Drover could not answer the request.'));
    } finally {
      this.#open.delete(incoming);
      this.#heldBytes -= length;
    }
  }
}

function toRequest({ method = 'GET', headersDistinct }: IncomingMessage, url: URL, body: Buffer, signal: AbortSignal) {
  const headers = Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(', ')]);
  return new Request(url, { method, headers, signal, body: method === 'GET' || method === 'HEAD' ? null : body });
}

async function send({ status, headers, body }: Response, response: ServerResponse): Promise<void> {
  response.writeHead(status, Object.fromEntries(headers)).flushHeaders();
  if (body === null) return void response.end();
  const reader = body.getReader();
  const cancel = () => void reader.cancel().catch(() => {});
  if (response.destroyed) return cancel();
  // Iterating over the body would notice that the client has left only at its next chunk.
  response.once('close', cancel);
  await pipeline(async function* () {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  }, response);
}
