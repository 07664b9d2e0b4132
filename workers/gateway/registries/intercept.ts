import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { Declined, decline } from '../declined.ts';
import { forward } from '../forward.ts';
import type { Line } from '../upstream-proxy.ts';
import type { Site } from './registries.ts';
import { ReusedLine } from './reused-line.ts';

/** Requests that one connection may have waiting. Clients send the next when they have the answer to the last. */
const MAX_WAITING = 8;

/** Stands in for the host at the far end of a tunnel, so that requests for a registry can be signed on their way. */
export function intercept(client: Duplex, site: Site, open: () => Promise<Line>): void {
  const upstream = new ReusedLine(open);
  client.once('close', () => upstream.close());
  let waiting = 0;
  let last = Promise.resolve();

  async function pass(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith('/')) throw new Declined(400, 'A request within a tunnel must name a path.');
    const url = new URL(site.origin + request.url);
    await forward(request, response, { url, ...(await upstream.take()), login: site.loginFor(request, url) });
  }

  const server = createServer((request, response) => {
    if (++waiting > MAX_WAITING) return void client.destroy();
    last = last
      .then(() => pass(request, response))
      .catch((error) => decline(response.headersSent ? response : response.setHeader('Connection', 'close'), error))
      .finally(() => waiting--);
  });
  // The client decides how long it idles.
  server.keepAliveTimeout = 0;
  const secureContext = site.identity;
  const inner = secureContext ? new TLSSocket(client, { isServer: true, secureContext }) : client;
  inner.on('error', () => client.destroy()).once('close', () => client.destroy());
  server.emit('connection', inner);
}
