import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely, type SecureContext } from 'node:tls';
import { bareHost } from '../../support/outbound/proxies.ts';

/** Node's own quarter of a second gives up on distant hosts. */
const ATTEMPT_MS = 2_000;
const KEEP_ALIVE_MS = 30_000;

/** Connects to the first of `addresses` that answers, with no look-up of its own. */
export async function dial(addresses: LookupAddress[], port: number, signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  const socket = connect({
    host: 'checked.invalid',
    lookup: (_host, _options, found) => process.nextTick(found, null, addresses),
    port,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ATTEMPT_MS,
    allowHalfOpen: true,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
  });
  return whenReady(socket, 'connect', signal);
}

/** Starts TLS on `socket`, and waits until the server has proved to be `host`. */
export async function secure(
  socket: Socket,
  host: string,
  secureContext: SecureContext,
  signal: AbortSignal,
): Promise<Socket> {
  const name = bareHost(host);
  // Once a server has ended its side of TLS, nothing more can be asked of it.
  socket.allowHalfOpen = false;
  const secured = connectSecurely({ socket, host: name, secureContext, ...(!isIP(name) && { servername: name }) });
  return whenReady(secured, 'secureConnect', signal);
}

async function whenReady(socket: Socket, event: string, signal: AbortSignal): Promise<Socket> {
  socket.on('error', () => socket.destroy());
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
