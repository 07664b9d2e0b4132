import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { NetworkPolicy } from '../../core/ports/sandbox.ts';
import { UNASKED_HEADER } from '../../core/protocol/calls.ts';
import { splice } from '../../core/protocol/splice.ts';
import type { Outbound } from '../../support/outbound/outbound.ts';
import { answerFor, Declined, decline } from './declined.ts';
import { type Destination, parseDestinations } from './destination.ts';
import { Endpoints } from './endpoints.ts';
import { Exit } from './exit.ts';
import { forward } from './forward.ts';
import { intercept } from './registries/intercept.ts';
import { Registries } from './registries/registries.ts';

const USAGE = "Drover's gateway is an HTTP proxy. It takes CONNECT host:port, or a request for a whole http:// URL.";
const ESTABLISHED = 'HTTP/1.1 200 Connection Established\r\n\r\n';

/** The only way out of one sandbox: an HTTP proxy that enforces a network policy and records what was tried. */
export class Gateway {
  readonly endpoints = new Endpoints();
  readonly exit: Exit;
  readonly registries: Registries;
  /** What the sandbox must trust besides its image's own roots. */
  readonly authorities: string[];
  /** Never listens: `serve` hands it connections. */
  readonly #server = createServer();
  /** The connections that have asked for the way out. */
  readonly #leaving = new Set<Duplex>();

  constructor(outbound: Outbound, registries = new Registries([])) {
    this.exit = new Exit(
      outbound,
      registries.destinations.map(({ host, port }) => `${host}:${port}`),
    );
    this.registries = registries;
    this.authorities = [...outbound.authorities, ...registries.authorities];
    this.#server.on('connect', (request, client, head) => this.#tunnel(request, client, head));
    this.#server.on('request', (request, response) => {
      if (!this.endpoints.take(request, response)) void this.#relay(request, response);
    });
  }

  /** Serves one connection from the sandbox. Whatever it opens is closed when it closes. */
  serve(client: Duplex): void {
    client.once('close', () => this.#leaving.delete(client));
    client.on('error', () => client.destroy());
    this.#server.emit('connection', client);
  }

  /** Cuts every connection to the outside. */
  setPolicy(policy: NetworkPolicy): void {
    this.exit.policy = policy;
    for (const client of this.#leaving) client.destroy();
  }

  async #tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    this.#leaving.add(client);
    try {
      const destination = destinationOf(request.url ?? '');
      const site = this.registries.siteAt(destination);
      if (site) {
        if (!(UNASKED_HEADER in request.headers)) client.write(ESTABLISHED);
        client.unshift(head);
        return intercept(client, site, () => this.exit.open(destination, site.protocol, client));
      }
      const { socket } = await this.exit.open(destination, 'tunnel', client);
      client.write(ESTABLISHED);
      socket.write(head);
      splice(client, socket);
    } catch (error) {
      const { status, body } = answerFor(error);
      const headers = `Content-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(body)}\r\nConnection: close`;
      client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
    }
  }

  async #relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const client = request.socket;
    response.setHeader('Connection', 'close');
    try {
      // Pipelined requests would each get a socket, and so escape the limit on a sandbox's connections.
      if (this.#leaving.has(client)) throw new Declined(503, "Drover's gateway takes one request per connection.");
      this.#leaving.add(client);
      const url = URL.canParse(request.url ?? '') ? new URL(request.url ?? '') : undefined;
      if (url?.protocol !== 'http:') throw new Declined(400, USAGE);
      const line = await this.exit.open(destinationOf(`${url.hostname}:${url.port || 80}`), 'http:', client);
      client.once('close', () => line.socket.destroy());
      await forward(request, response, { url, line, login: this.registries.loginFor(request, url) });
    } catch (error) {
      decline(response, error);
    }
  }
}

function destinationOf(authority: string): Destination {
  const [destination, ...others] = parseDestinations(authority);
  if (destination === undefined || others.length > 0) throw new Declined(400, USAGE);
  return destination;
}
