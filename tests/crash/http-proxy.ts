import { once } from 'node:events';
import { createServer, request as sendRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * Stands in front of the server of `url`, and returns the address to use in its place. Each request goes to
 * `intercept({ method, path, body }, send)`, which decides whether to `send` it, and returns whether the client gets
 * its reply.
 */
export async function httpProxy(url, intercept) {
  const { origin } = new URL(url);
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    const body = await buffer(request).catch(() => null);
    if (body === null) return;
    let reply = null;
    const send = async () => {
      const [head] = await once(sendRequest(origin + path, { method, headers, agent: false }).end(body), 'response');
      reply = { head, body: await buffer(head) };
    };
    if (await intercept({ method, path, body }, send)) {
      response.writeHead(reply.head.statusCode, reply.head.headers).end(reply.body);
    } else response.destroy();
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return url.replace(origin, `http://127.0.0.1:${server.address().port}`);
}
