import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { splice } from '../../../core/protocol/splice.ts';
import { outboundOf } from '../../../support/outbound/outbound.ts';
import { issueIdentity } from '../../../workers/gateway/registries/certificates.ts';
import { scratchDir } from '../../support/scratch.ts';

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

const LOOPBACK = [{ address: '127.0.0.1', family: 4 }];

/** An authority of the test's own, in a file, and a key and certificate from it for `hosts`. */
export async function testAuthority(...hosts) {
  const { authority, ...pair } = await issueIdentity(hosts);
  const file = join(scratchDir(), 'authority.pem');
  writeFileSync(file, authority);
  return { file, pair };
}

/** As `outboundOf`, but no real look-up is made: `known` names lead to loopback, and others nowhere. */
export function testOutbound(env, known = []) {
  const lookups = [];
  const resolve = async (name) => {
    lookups.push(name);
    if (known.includes(name)) return LOOPBACK;
    throw Object.assign(new Error('no such name'), { code: 'ENOTFOUND' });
  };
  return { ...outboundOf(env), resolve, lookups };
}

export const PROXY_PASSWORD = 'proxy p@ss/marker';

/**
 * An operator's proxy, which wants a login and takes every host to be loopback. `asked` holds the targets that it was
 * given, and `refuse` may return a status for one. With `pair` it is itself behind TLS.
 */
export async function upstreamProxy({ refuse = () => null, pair = null } = {}) {
  const asked = [];
  const refusal = ({ url, headers }) => {
    asked.push(url);
    return headers['proxy-authorization'] === `Basic ${btoa(`me:${PROXY_PASSWORD}`)}` ? refuse(url) : 407;
  };
  const server = pair ? createHttpsServer(pair) : createServer();
  server.on('request', (incoming, response) => {
    const status = refusal(incoming);
    if (status) return response.writeHead(status).end(`Refused for ${incoming.headers['proxy-authorization']}`);
    const { port, pathname, search } = new URL(incoming.url);
    const { 'proxy-authorization': _, ...headers } = incoming.headers;
    const onward = request({
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: incoming.method,
      headers,
      agent: false,
    });
    incoming
      .pipe(onward)
      .on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  });
  server.on('connect', (incoming, client) => {
    const status = refusal(incoming);
    if (status)
      return client.end(`HTTP/1.1 ${status} No\r\n\r\nRefused for ${incoming.headers['proxy-authorization']}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client, connect(incoming.url.split(':').at(-1), '127.0.0.1'));
  });
  const { port } = await listen(server);
  const url = `${pair ? 'https' : 'http'}://me:${encodeURIComponent(PROXY_PASSWORD)}@127.0.0.1:${port}`;
  return { url, asked, env: { HTTP_PROXY: url, HTTPS_PROXY: url } };
}

/** Asks a gateway at `proxyPort` for `url` with curl, which trusts `authorities` alone. Returns the body, then the status. */
export async function curlThrough(proxyPort, authorities, ...args) {
  const file = join(scratchDir(), 'trusted.pem');
  writeFileSync(file, authorities.join(''));
  const options = ['-sq', '--path-as-is', '-w', '%{http_code}', '-x', `127.0.0.1:${proxyPort}`, '--cacert', file];
  const run = promisify(execFile)('curl', [...options, ...args], {
    env: { PATH: process.env.PATH },
    maxBuffer: 2 ** 24,
  });
  return (await run.catch((error) => ({ stdout: `${error.stdout} exit ${error.code}` }))).stdout;
}
