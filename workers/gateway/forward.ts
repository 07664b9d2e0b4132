import { type IncomingMessage, type OutgoingHttpHeaders, request, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';

/** Headers that speak to the next hop only. */
const HOP_HEADERS = [
  'connection',
  'expect',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'upgrade',
];

/** Passes one plain HTTP request to the server behind `socket`, and its answer back. */
export async function forward(
  incoming: IncomingMessage,
  response: ServerResponse,
  url: URL,
  socket: Socket,
): Promise<void> {
  const outgoing = request({
    createConnection: () => socket,
    method: incoming.method,
    path: url.pathname + url.search,
    // The host that was checked, whatever the request's own header says.
    headers: { ...endToEndHeaders(incoming), host: url.host },
  });
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    // A server that switches protocols unasked causes `close` and nothing else.
    outgoing.on('response', resolve).on('error', reject).on('close', reject);
    incoming.pipe(outgoing);
  });
  const { 'transfer-encoding': _chosenPerHop, ...headers } = endToEndHeaders(answer);
  response.writeHead(answer.statusCode ?? 502, headers);
  await pipeline(answer, response);
}

function endToEndHeaders({ headers }: IncomingMessage): OutgoingHttpHeaders {
  const named = (headers.connection ?? '').split(',').map((name) => name.trim().toLowerCase());
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name) && !named.includes(name)),
  );
}
