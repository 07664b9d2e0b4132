import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';

/**
 * Each process that uses the server keeps one named connection to it, so that the last to leave can shut it down. A
 * joiner connects before it looks for leavers, and a leaver renames itself before it looks for others, so one always
 * sees the other. A killed process leaves nothing behind.
 */
const MEMBER = 'drover-member';
const LEAVER = 'drover-leaver';

const COMMAND_TIMEOUT_MS = 10_000;
/** How long connections that were just closed may take to vanish from the server's list. */
const LINGER_MS = 1_000;

/** The member's connection, which does not keep the process alive; or why there can be none yet. */
export async function join(url: string): Promise<Redis | 'loading' | 'absent'> {
  const connection = new Redis(url, {
    lazyConnect: true,
    retryStrategy: null,
    enableReadyCheck: false,
    commandTimeout: COMMAND_TIMEOUT_MS,
    disconnectTimeout: 0,
    // Redis 5 speaks nothing newer.
    protocol: 2,
  });
  // Failures reach the command that they affect.
  connection.on('error', () => {});
  let obstacle: 'loading' | 'absent' = 'absent';
  try {
    await connection.connect();
    if (/^loading:1/m.test(await connection.info('persistence'))) {
      obstacle = 'loading';
    } else {
      await connection.client('SETNAME', MEMBER);
      if (!(await clientNames(connection)).includes(LEAVER)) {
        connection.stream.unref();
        return connection;
      }
    }
  } catch {
    // It is not listening yet, or it is shutting down.
  }
  connection.disconnect();
  return obstacle;
}

/** Closes a member's connection, and shuts the server down if no other client is connected. */
export async function leave(connection: Redis): Promise<void> {
  try {
    connection.stream.ref();
    await connection.client('SETNAME', LEAVER);
    if (await isLast(connection)) await connection.shutdown();
  } catch (error) {
    // A server that shuts down, on this command or on another leaver's, answers by closing the connection.
    if (connection.status !== 'end' && connection.stream.writable) throw error;
  } finally {
    connection.disconnect();
  }
}

async function isLast(connection: Redis): Promise<boolean> {
  const deadline = performance.now() + LINGER_MS;
  for (;;) {
    const others = (await clientNames(connection)).filter((name) => name !== LEAVER);
    if (others.length === 0) return true;
    if (others.includes(MEMBER) || performance.now() > deadline) return false;
    await sleep(20);
  }
}

async function clientNames(connection: Redis): Promise<string[]> {
  return String(await connection.client('LIST')).match(/(?<= name=)\S*/g) ?? [];
}
