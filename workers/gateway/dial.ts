import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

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
  socket.on('error', () => socket.destroy());
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
