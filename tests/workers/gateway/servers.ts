import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Starts a TCP or HTTP server on loopback for the current test. `sockets` holds every connection that it has had. */
export async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets };
}
