/** What Linux says of the network that a sandbox shares with its services. */

import type { Sandbox } from '../../core/ports/sandbox.ts';
import { textOf } from './shell.ts';

/** A row of /proc/net/tcp whose state is LISTEN, and its local port. */
const LISTENER = /^\s*\d+: \w+:(\w{4}) \w+:\w{4} 0A /gm;

async function read(sandbox: Sandbox, ...paths: string[]): Promise<string> {
  const { stdout } = await sandbox.exec({ argv: ['cat', ...paths], timeoutMs: 60_000, maxOutputBytes: 2 ** 20 });
  return textOf(stdout);
}

export async function listeningPorts(sandbox: Sandbox): Promise<number[]> {
  const table = await read(sandbox, '/proc/net/tcp', '/proc/net/tcp6');
  return Array.from(table.matchAll(LISTENER), ([, port = '']) => Number.parseInt(port, 16));
}

/** How many TCP connections have ever been made to its listeners. `NaN` if the kernel does not say. */
export async function acceptedConnections(sandbox: Sandbox): Promise<number> {
  const [names = '', values = ''] = (await read(sandbox, '/proc/net/snmp')).match(/^Tcp: .*/gm) ?? [];
  return Number(values.split(' ')[names.split(' ').indexOf('PassiveOpens')]);
}
