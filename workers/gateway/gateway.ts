import type { LookupAddress } from 'node:dns';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { NetworkPolicy, NetworkUse } from '../../core/ports/sandbox.ts';
import { splice } from '../../core/protocol/splice.ts';
import { answerFor, Declined, decline } from './declined.ts';
import { type Destination, parseDestinations, policyEntry } from './destination.ts';
import { dial } from './dial.ts';
import { Endpoints } from './endpoints.ts';
import { forward } from './forward.ts';
import { accessTo, isPublicAddress } from './policy.ts';

const CONNECT_TIMEOUT_MS = 30_000;
/** The sandbox chooses the names, so there must be an end to them. */
const MAX_RECORDED_HOSTS = 1_000;
const USAGE = "Drover's gateway is an HTTP proxy. It takes CONNECT host:port, or a request for a whole http:// URL.";

export type Resolver = (name: string) => Promise<LookupAddress[]>;

/** The only way out of one sandbox: an HTTP proxy that enforces a network policy and records what was tried. */
export class Gateway {
  beforeConnecting: ((host: string) => Promise<void>) | null = null;
  readonly endpoints = new Endpoints();
  readonly #resolve: Resolver;
  /** Never listens: `serve` hands it connections. */
  readonly #server = createServer();
  /** The connections that have asked for the way out. */
  readonly #outbound = new Set<Duplex>();
  #policy: NetworkPolicy = { hosts: [], publicHosts: [] };
  #use = { reached: new Set<string>(), refused: new Set<string>() };

  constructor(resolve: Resolver) {
    this.#resolve = resolve;
    this.#server.on('connect', (request, client, head) => this.#tunnel(request, client, head));
    this.#server.on('request', (request, response) => {
      if (!this.endpoints.take(request, response)) void this.#relay(request, response);
    });
  }

  /** Serves one connection from the sandbox. Whatever it opens is closed when it closes. */
  serve(client: Duplex): void {
    client.once('close', () => this.#outbound.delete(client));
    client.on('error', () => client.destroy());
    this.#server.emit('connection', client);
  }

  /** Cuts every connection to the outside. */
  setPolicy(policy: NetworkPolicy): void {
    this.#policy = policy;
    for (const client of this.#outbound) client.destroy();
  }

  takeUse(): NetworkUse {
    const { reached, refused } = this.#use;
    this.#use = { reached: new Set(), refused: new Set() };
    return { reached: [...reached], refused: [...refused] };
  }

  async #tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    this.#outbound.add(client);
    try {
      const upstream = await this.#connect(request.url ?? '', client);
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      upstream.write(head);
      splice(client, upstream);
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
      if (this.#outbound.has(client)) throw new Declined(503, "Drover's gateway takes one request per connection.");
      this.#outbound.add(client);
      const url = URL.canParse(request.url ?? '') ? new URL(request.url ?? '') : undefined;
      if (url?.protocol !== 'http:') throw new Declined(400, USAGE);
      const upstream = await this.#connect(`${url.hostname}:${url.port || 80}`, client);
      client.once('close', () => upstream.destroy());
      await forward(request, response, url, upstream);
    } catch (error) {
      decline(response, error);
    }
  }

  async #connect(authority: string, client: Duplex): Promise<Socket> {
    const [destination, ...others] = parseDestinations(authority);
    if (destination === undefined || others.length > 0) throw new Declined(400, USAGE);

    const attempt = new AbortController();
    const giveUp = () => attempt.abort(new Declined(504, `${policyEntry(destination)} did not answer in time.`));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    client.once('close', giveUp);
    try {
      const expired = new Promise<never>((_, reject) => attempt.signal.addEventListener('abort', reject));
      const addresses = await Promise.race([this.#admit(destination), expired]);
      await this.beforeConnecting?.(policyEntry(destination));
      // The client's `close` event comes a moment after a new policy has cut it.
      if (client.destroyed) giveUp();
      const upstream = await dial(addresses, destination.port, attempt.signal);
      this.#record('reached', destination);
      return upstream;
    } catch (error) {
      throw attempt.signal.aborted ? attempt.signal.reason : error;
    } finally {
      clearTimeout(timer);
      client.off('close', giveUp);
    }
  }

  /** The addresses of `destination` that the policy allows, from one look-up. */
  async #admit(destination: Destination): Promise<LookupAddress[]> {
    const access = accessTo(destination, this.#policy);
    // A look-up is itself a way to send data out, so a name that is not allowed gets none.
    if (access === 'none') throw this.#refuse(destination, 'it is not among the allowed hosts');
    const address = destination.host.replace(/^\[(.*)\]$/, '$1');
    const family = isIP(address);
    const found = family === 0 ? await this.#resolve(destination.host) : [{ address, family }];
    const allowed = found.filter((each) => access === 'any' || isPublicAddress(each.address));
    if (allowed.length === 0) throw this.#refuse(destination, 'a host with a private address must be listed exactly');
    return allowed;
  }

  #refuse(destination: Destination, reason: string): Declined {
    this.#record('refused', destination);
    const entry = policyEntry(destination);
    return new Declined(
      403,
      `Drover refused the connection to ${entry}: ${reason}.\n` +
        `To allow it, a person can add this line to permissions.network in WORKFLOW.md:\n  - "${entry}"`,
    );
  }

  #record(outcome: keyof NetworkUse, destination: Destination): void {
    const hosts = this.#use[outcome];
    if (hosts.size < MAX_RECORDED_HOSTS) hosts.add(policyEntry(destination));
  }
}
