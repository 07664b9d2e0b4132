import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Misconfiguration } from '../../../core/errors.ts';
import { Gateway } from '../../../workers/gateway/gateway.ts';
import { Registries } from '../../../workers/gateway/registries/registries.ts';
import { hasPrograms } from '../../support/programs.ts';
import { until } from '../../support/until.ts';
import { curlThrough, listen, testAuthority, testOutbound } from './servers.ts';

const TOKEN = 'npm_marker0123456789';
const secrets = { require: ({ ref }) => ref };
const registryAt = (url, username = null, token = TOKEN) => ({ url, token: { ref: token }, username });

/** A gateway that allows nothing but a registry under /npm, and the requests that the registry's host has had. */
async function setUp(scheme, answer = (_, response) => response.end('ok '), { isTrusted = true } = {}) {
  const { file, pair } = await testAuthority('registry.test');
  const requests = [];
  const listener = (request, response) => {
    requests.push(request);
    answer(request, response);
  };
  const server = await listen(scheme === 'https' ? createHttpsServer(pair, listener) : createHttpServer(listener));
  const host = `registry.test:${server.port}`;
  const origin = `${scheme}://${host}`;
  const registries = await Registries.open([registryAt(`${origin}/npm`)], secrets);
  const gateway = new Gateway(testOutbound(isTrusted ? { SSL_CERT_FILE: file } : {}, ['registry.test']), registries);
  const { port } = await listen(createServer({ allowHalfOpen: true }, (client) => gateway.serve(client)));
  const curl = (...args) => curlThrough(port, registries.authorities, ...args);
  const signed = () => requests.map(({ headers }) => headers.authorization === `Bearer ${TOKEN}`);
  return { gateway, port, server, host, origin, requests, curl, signed };
}

describe.skipIf(!hasPrograms('curl')).each([
  ['https', []],
  ['http', []],
  ['http', ['--proxytunnel']],
])('a registry at %s %j', (scheme, how) => {
  test('is allowed, and gets its token for reads under its URL alone', async () => {
    const { gateway, host, origin, requests, curl, signed } = await setUp(scheme);
    const tricks = [
      '-H',
      'Authorization: Bearer mine',
      '-H',
      'X-HTTP-Method-Override: PUT',
      '-H',
      'Host: elsewhere.test',
    ];
    expect(await curl(...how, ...tricks, `${origin}/npm/a`, `${origin}/npm/../admin`)).toBe('ok 200ok 200');
    expect(await curl(...how, '-X', 'PUT', '-d', '{}', `${origin}/npm/a`)).toBe('ok 200');
    expect(signed()).toEqual([true, false, false]);
    expect(requests[0].headers).not.toHaveProperty('x-http-method-override');
    expect(requests[1]).toMatchObject({ url: '/admin', headers: { host, authorization: 'Bearer mine' } });
    expect(gateway.exit.takeUse()).toEqual({ reached: [host], refused: [] });
  });

  test('does not get its token by way of a redirect', async () => {
    const { origin, curl, signed } = await setUp(scheme, ({ url }, response) =>
      response.writeHead(url === '/npm/a' ? 302 : 200, { location: '/storage/a' }).end(),
    );
    expect(await curl(...how, '--location-trusted', `${origin}/npm/a`)).toBe('200');
    expect(signed()).toEqual([true, false]);
  });

  test('cannot show its token, or a cookie, to the sandbox', async () => {
    const { origin, curl } = await setUp(scheme, ({ url, headers: { authorization } }, response) => {
      if (url === '/npm/head') {
        response.writeHead(200, {
          'set-cookie': 'session=marker',
          'x-seen': authorization,
          'content-encoding': 'gzip',
        });
        response.end(gzipSync('a package'));
      } else if (url === '/npm/zipped') {
        response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(authorization));
      } else {
        response.write(authorization.slice(0, -4), () => setImmediate(() => response.end(authorization.slice(-4))));
      }
    });
    const get = (path) => curl(...how, '-i', '--compressed', `${origin}/npm/${path}`);
    const answers = await Promise.all(['head', 'zipped', 'split'].map(get));
    expect(answers).toEqual([
      expect.stringMatching(/a package200$/),
      expect.stringContaining('exit'),
      expect.stringContaining('exit'),
    ]);
    expect(answers.join()).not.toContain('marker');
  });
});

describe.skipIf(!hasPrograms('curl'))('the connection to a registry', () => {
  test('is used again, and opened again when the registry has closed it', async () => {
    const { origin, server, curl } = await setUp('https', ({ url }, response) => {
      response.writeHead(200, url === '/npm/3' ? { connection: 'close' } : {}).end('ok ');
    });
    expect(await curl('-w', '%{num_connects} ', `${origin}/npm/[1-6]`)).toBe(`ok 1 ${'ok 0 '.repeat(5)}`);
    expect(server.sockets).toHaveLength(2);
    await until(() => server.sockets.every((socket) => socket.closed));
  });

  test('carries an answer that names an encoding and has no body', async () => {
    const { origin, curl } = await setUp('https', (_, response) =>
      response.writeHead(304, { 'content-encoding': 'gzip' }).end(),
    );
    expect(await curl(`${origin}/npm/[1-2]`)).toBe('304304');
  });

  test('is not made to a server that cannot prove its name', async () => {
    const { origin, requests, curl } = await setUp('https', undefined, { isTrusted: false });
    expect(await curl(`${origin}/npm/a`)).toMatch(/UNABLE_TO_VERIFY_LEAF_SIGNATURE.*502$/s);
    expect(requests).toEqual([]);
  });

  test('is cut by a new policy', async () => {
    const { gateway, origin, server, requests, curl } = await setUp('https', () => {});
    const download = curl(`${origin}/npm/a`);
    await until(() => requests.length === 1);
    gateway.setPolicy({ hosts: [], publicHosts: [] });
    expect(await download).toContain('exit');
    await until(() => server.sockets[0].closed);
  });

  test('is the only one for a flood of requests, which ends it', async () => {
    const { port, host, server } = await setUp('http', () => {});
    const client = connect(port, '127.0.0.1');
    client.write(`CONNECT ${host} HTTP/1.1\r\n\r\n${'GET /npm/a HTTP/1.1\r\nHost: a\r\n\r\n'.repeat(100)}`);
    await text(client).catch(() => {});
    expect(server.sockets.length).toBeLessThan(2);
  });
});

describe('a token', () => {
  const listed = [
    registryAt('http://r.test/npm'),
    registryAt('http://r.test/npm/team', 'me', 'inner'),
    registryAt('http://whole.test'),
  ];
  const authorizationFor = async (url, method = 'GET', headers = {}) =>
    (await Registries.open(listed, secrets)).loginFor({ method, headers }, new URL(url))?.sign({}).authorization;

  test.each(['/npm', '/npm/@acme%2fa', '/npm/a/-/a-1..2.tgz?x=1', '/other/../npm/a', '/npm/teams'])(
    'goes to %s',
    async (path) => {
      expect(await authorizationFor(`http://r.test${path}`)).toBe(`Bearer ${TOKEN}`);
    },
  );

  test('is that of the nearest registry, as a password if that has a name', async () => {
    expect(await authorizationFor('http://r.test/npm/team/a', 'HEAD')).toBe(`Basic ${btoa('me:inner')}`);
    expect(await authorizationFor('http://whole.test:80/a')).toBe(`Bearer ${TOKEN}`);
  });

  test.each([
    ...[
      '/',
      '/npm-other/a',
      '/npm/../a',
      '/npm/%2e%2e/a',
      '/npm/..%2fa',
      '/npm/a%2f..%2f..%2fb',
      '/npm/..;/a',
      '/npm/..%5ca',
    ],
    ...[
      '/npm/%252e%252e/a',
      '/npm/%2525252e%2525252e/a',
      '/npm\\..\\a',
      '/npm/a?_method=DELETE',
      '/npm/a?x=1&%5Fmethod=PUT',
    ],
    ...[':81/npm/a', '.evil.test/npm/a'],
  ])('does not go to %s', async (rest) => {
    expect(await authorizationFor(`http://r.test${rest}`)).toBeUndefined();
  });

  test.each([
    ['PUT'],
    ['POST'],
    ['DELETE'],
    ['PATCH'],
    ['GET', { 'content-length': '2' }],
    ['GET', { 'transfer-encoding': 'chunked' }],
  ])('does not go with %s %j', async (method, headers) => {
    expect(await authorizationFor('http://r.test/npm/a', method, headers)).toBeUndefined();
  });

  test('that HTTP cannot carry is refused without being shown', async () => {
    const error = await Registries.open([registryAt('http://r.test')], { require: () => 'two\nlines' }).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(Misconfiguration);
    expect(error.message + error.fix).not.toContain('lines');
  });
});
