import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { Misconfiguration, messageOf } from '../../core/errors.ts';

export interface Listener {
  /** How to reach it from this machine. */
  origin: string;
  /** The address that it listens on. */
  host: string;
  /** Until this is called, every request is answered with 503. */
  serve(app: Hono): void;
  close(): Promise<void>;
}

/** Takes the port first, so that a clash shows before any work starts and links can name the real port. */
export async function listen(host: string, port: number, portSetting = '--port'): Promise<Listener> {
  let app: Hono | undefined;
  const starting = () =>
    Response.json({ error: { code: 'unavailable', message: 'Drover is starting.' } }, { status: 503 });
  const answer = (request: Request) => app?.fetch(request) ?? starting();
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(port, host), 'listening').catch((error) => {
    const cause = error.code === 'EADDRINUSE' ? 'another program is using that port' : messageOf(error);
    throw new Misconfiguration(
      `Drover cannot listen on ${host}:${port}: ${cause}.`,
      `Choose another with ${portSetting} or --host. \`drover status\` says whether this Drover is running already.`,
    );
  });

  const name = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return {
    origin: `http://${name}:${(server.address() as AddressInfo).port}`,
    host,
    serve(ready) {
      app = ready;
    },
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
