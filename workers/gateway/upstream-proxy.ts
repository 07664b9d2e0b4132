import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP, type Socket } from 'node:net';
import type { Outbound } from '../../support/outbound/outbound.ts';
import { bareHost, portOf, type UpstreamProxy } from '../../support/outbound/proxies.ts';
import { codeOf, Declined } from './declined.ts';
import type { Destination } from './destination.ts';
import { dial, secure } from './dial.ts';

/** A connection that leads to a host. With `proxy` it ends at that proxy, to which a request must name its whole URL. */
export interface Line {
  socket: Socket;
  proxy?: UpstreamProxy;
}

export interface Passage {
  destination: Destination;
  /** Those that were checked, if any were. */
  addresses: LookupAddress[];
  /** It will carry one plain HTTP request, and so needs no tunnel. */
  isPlain: boolean;
}

/**
 * Asks the operator's proxy for an address that was checked, so that the proxy makes no look-up of its own. Only if its
 * rules forbid that, as rules about names do, is it given the name.
 */
export async function throughProxy(
  proxy: UpstreamProxy,
  { destination: { host, port }, addresses, isPlain }: Passage,
  outbound: Outbound,
  signal: AbortSignal,
): Promise<Line> {
  const checked = addresses.find(({ family }) => family === 4) ?? addresses[0];
  if (checked) {
    const literal = checked.family === 6 ? `[${checked.address}]` : checked.address;
    const answer = await tunnel(proxy, `${literal}:${port}`, outbound, signal);
    if (typeof answer !== 'number') return { socket: answer };
    if (answer >= 500 || answer === 407) throw proxyRefusal(answer);
  }
  if (isPlain) return { socket: await reach(proxy, outbound, signal), proxy };
  const answer = await tunnel(proxy, `${host}:${port}`, outbound, signal);
  if (typeof answer === 'number') throw proxyRefusal(answer);
  return { socket: answer };
}

/** A proxy's error page may quote the request, with the operator's login, and cannot be told from the host's own. */
export function withholdErrorPage({ statusCode = 502, headers }: IncomingMessage, proxy: UpstreamProxy): void {
  if (statusCode === 407) throw proxyRefusal(statusCode);
  const mayShowLogin = 'proxy-authorization' in proxy.headers && !headers['content-type']?.includes('json');
  // A client needs the challenge in a 401, which only the host sends.
  if (mayShowLogin && statusCode >= 400 && statusCode !== 401) {
    throw new Declined(statusCode, `The host, or the operator's own proxy, answered ${statusCode}.`);
  }
}

function proxyRefusal(status: number): Declined {
  const hint = status === 407 ? " Check the login in the worker's HTTPS_PROXY and HTTP_PROXY." : '';
  return new Declined(502, `Drover allows this host, but the operator's own proxy answered ${status}.${hint}`);
}

async function reach({ url }: UpstreamProxy, outbound: Outbound, signal: AbortSignal): Promise<Socket> {
  const host = bareHost(url.hostname);
  try {
    const addresses = isIP(host) ? [{ address: host, family: isIP(host) }] : await outbound.resolve(host);
    const socket = await dial(addresses, portOf(url), signal);
    return url.protocol === 'https:' ? await secure(socket, host, outbound.secureContext(), signal) : socket;
  } catch (error) {
    throw new Declined(502, `Drover's gateway got no answer from the operator's own proxy (${codeOf(error)}).`);
  }
}

/** The open tunnel, or the status with which the proxy refused it. */
async function tunnel(
  proxy: UpstreamProxy,
  target: string,
  outbound: Outbound,
  signal: AbortSignal,
): Promise<Socket | number> {
  const socket = await reach(proxy, outbound, signal);
  const headers = { ...proxy.headers, host: target, connection: 'keep-alive' };
  const asking = request({ createConnection: () => socket, method: 'CONNECT', path: target, headers });
  asking.on('error', () => {}).end();
  try {
    const [{ statusCode = 502 }, , head] = (await once(asking, 'connect', { signal })) as [
      IncomingMessage,
      Socket,
      Buffer,
    ];
    if (statusCode < 300) {
      socket.unshift(head);
      return socket;
    }
    socket.destroy();
    return statusCode;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
