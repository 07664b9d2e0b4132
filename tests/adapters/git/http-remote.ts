import { once } from 'node:events';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { serveGit } from '../../doubles/github/smart-http.ts';

export const LOGIN = { username: 'x-access-token', password: `s3cret $(t0ken) '"\\%s` };

/** A loopback server that lasts for the current test. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

/** Serves a repository over smart HTTP to those who give `LOGIN`. `intercept` returns true to answer in its place. */
export async function serveOverHttp(repository, intercept = () => false) {
  const requests = [];
  const expected = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64')}`;

  const { origin } = await listen(async (request, response) => {
    if (request.headers.authorization !== expected) {
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    requests.push(request.url);
    if (intercept(request, response)) return;

    const { pathname, search } = new URL(request.url, origin);
    await serveGit({
      request,
      response,
      body: await buffer(request),
      repositoryPath: repository.path,
      path: pathname.slice(pathname.indexOf('/', 1)),
      query: search.slice(1),
      token: LOGIN.password,
    });
  });
  return { origin, url: `${origin}/${basename(repository.path)}`, requests };
}
