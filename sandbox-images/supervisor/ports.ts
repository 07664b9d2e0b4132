import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { type ListenReply, type Reply, type StandIn, UNASKED_HEADER } from '../../core/protocol/calls.ts';
import type { Link } from '../../core/protocol/link.ts';
import { splice } from '../../core/protocol/splice.ts';

/** Opens the loopback ports whose connections are carried to the worker's gateway. */
export async function listen(link: Link, proxyPort: number, standIns: StandIn[]): Promise<Reply<ListenReply>> {
  const head = { proxyPort: await carry(link, '127.0.0.1', proxyPort, '') };
  for (const { host, port } of standIns) {
    const opening = `CONNECT ${host}:${port} HTTP/1.1\r\n${UNASKED_HEADER}: 1\r\n\r\n`;
    // Several registries may share a port.
    await carry(link, host === '[::1]' ? '::1' : '127.0.0.1', port, opening).catch(() => {});
  }
  return { head, body: [] };
}

/** Returns the port, which 0 leaves to the system. */
async function carry(link: Link, address: string, port: number, opening: string): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, async (socket) => {
    // The client may fail while it waits for a channel.
    socket.on('error', () => socket.destroy());
    const channel = await link.open();
    channel.write(opening);
    splice(socket, channel);
  });
  await once(server.listen(port, address), 'listening');
  // A connection that cannot be accepted, for want of descriptors, is its client's problem alone.
  server.on('error', () => {});
  return (server.address() as AddressInfo).port;
}
