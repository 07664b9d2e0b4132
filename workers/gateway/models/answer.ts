import type { Api } from './api.ts';

/** The provider's headers that the agent gets. Others can name the account. */
const HEADERS = ['content-type', 'retry-after', 'retry-after-ms', 'x-should-retry', 'request-id', 'x-request-id'];

export function eventText({ event, data }: { event?: string | undefined; data: string }): string {
  return `${event ? `event: ${event}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
}

/** Agents give up at a 400, where they would try a 402 again and take a 403 for a bad key. */
export function refusal(api: Api, message: string, status = 400): Response {
  return Response.json(api.errorBody(status, message), {
    status,
    headers: { 'x-should-retry': String(status >= 500) },
  });
}

/** What the agent gets for one call. Its end is held back, so that an agent never goes on from a call that is not recorded. */
export class Answer {
  /** Resolves as soon as there is something to send. */
  readonly response: Promise<Response>;
  readonly #api: Api;
  #respond: (response: Response) => void = () => {};
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #hasLeft = false;
  #heldEvents: string[] = [];
  #heldWhole: Response | undefined;

  constructor(api: Api) {
    this.#api = api;
    this.response = new Promise((resolve) => {
      this.#respond = resolve;
    });
  }

  get hasBegun(): boolean {
    return this.#stream !== undefined;
  }

  get isHolding(): boolean {
    return this.#heldEvents.length > 0;
  }

  /** A slow agent does not hold up the provider: events queue here, and the limit on a reply bounds them. */
  beginStream(from: Response): void {
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        this.#stream = controller;
      },
      cancel: () => {
        this.#hasLeft = true;
      },
    });
    this.#respond(withHeadersOf(from, body));
  }

  pass(event: string): void {
    if (this.isHolding) this.hold(event);
    else if (!this.#hasLeft) this.#stream?.enqueue(Buffer.from(event));
  }

  hold(event: string): void {
    this.#heldEvents.push(event);
  }

  holdWhole(from: Response, body: string): void {
    this.#heldWhole = withHeadersOf(from, body);
  }

  /** Sends what was held, and ends. */
  release(): void {
    if (this.#heldWhole) this.#respond(this.#heldWhole);
    this.pass(this.#heldEvents.splice(0).join(''));
    if (!this.#hasLeft) this.#stream?.close();
  }

  /** Forgets what was held, and ends with an error. */
  fail(message: string, status = 400): void {
    const { data, ...event } = this.#api.errorEvent(status, message);
    this.#heldEvents = [eventText({ ...event, data: JSON.stringify(data) })];
    this.#heldWhole = refusal(this.#api, message, status);
    this.release();
  }
}

function withHeadersOf({ status, headers }: Response, body: ReadableStream | string): Response {
  return new Response(body, { status, headers: [...headers].filter(([name]) => HEADERS.includes(name)) });
}
