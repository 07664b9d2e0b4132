import { type Agent, type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Login } from './registries/login.ts';
import { type Line, withholdErrorPage } from './upstream-proxy.ts';

/** Headers that speak to the next hop only. */
const HOP_HEADERS = [
  'connection',
  'expect',
  'keep-alive',
  // At 0 it would have the operator's proxy echo a request, with its login.
  'max-forwards',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'upgrade',
];

export interface Onward {
  url: URL;
  line: Line;
  login: Login | undefined;
  /** Keeps the line for another request. */
  agent?: Agent;
}

/** Passes one HTTP request along a line, and its answer back. A redirect is the client's to follow. */
export async function forward(
  incoming: IncomingMessage,
  response: ServerResponse,
  { url, line: { socket, proxy }, login, agent }: Onward,
): Promise<void> {
  const outgoing = request({
    ...(agent ? { agent } : { createConnection: () => socket }),
    method: incoming.method,
    path: (proxy ? url.origin : '') + url.pathname + url.search,
    // The host that was checked, whatever the request's own header says.
    headers: { ...(login?.sign(incoming.headers) ?? endToEndHeaders(incoming)), ...proxy?.headers, host: url.host },
  });
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    // A server that switches protocols unasked causes `close` and nothing else.
    outgoing.on('response', resolve).on('error', reject).on('close', reject);
    incoming.pipe(outgoing);
  });
  if (proxy) withholdErrorPage(answer, proxy);
  const { 'transfer-encoding': _chosenPerHop, ...given } = endToEndHeaders(answer);
  const { headers, steps } = login?.screen(given) ?? { headers: given, steps: [] };
  response.writeHead(answer.statusCode ?? 502, headers);
  await pipeline([answer, ...steps, response]);
}

function endToEndHeaders({ headers }: IncomingMessage): IncomingHttpHeaders {
  const named = (headers.connection ?? '').split(',').map((name) => name.trim().toLowerCase());
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name) && !named.includes(name)),
  );
}
