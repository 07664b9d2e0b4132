import { once } from 'node:events';
import { createServer as createHttpServer, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { outboundOf } from '../../../support/outbound/outbound.ts';
import { Gateway } from '../../../workers/gateway/gateway.ts';
import { until } from '../../support/until.ts';
import { listen } from './servers.ts';

const LOOPBACK = [{ address: '127.0.0.1', family: 4 }];

/** A gateway for which every name leads to loopback, and a server there. */
async function setUp(server = createHttpServer((_, response) => response.end('hello')), resolve = () => LOOPBACK) {
  const lookups = [];
  const gateway = new Gateway({
    ...outboundOf({}),
    async resolve(name) {
      lookups.push(name);
      return resolve();
    },
  });
  const proxy = await listen(createServer({ allowHalfOpen: true }, (client) => gateway.serve(client)));
  const origin = await listen(server);
  const host = `app.test:${origin.port}`;
  const open = (bytes) => {
    const client = connect(proxy.port, '127.0.0.1');
    client.write(bytes);
    return client;
  };
  const allow = (...hosts) => gateway.setPolicy({ hosts, publicHosts: [] });
  return { gateway, lookups, proxy, origin, host, open, allow };
}

const get = (host) => `GET http://${host}/ HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`;
const tunnel = (host) => `CONNECT ${host} HTTP/1.1\r\n\r\n`;

describe.each([
  ['a plain request', get],
  ['a tunnel', (host) => tunnel(host) + get(host)],
])('%s', (_name, ask) => {
  test('reaches a listed host, which is looked up once and recorded once', async () => {
    const { gateway, lookups, host, open, allow } = await setUp();
    allow(host);
    expect(await text(open(ask(host)))).toMatch(/^HTTP\/1.1 200 .*hello$/s);
    expect(lookups).toEqual(['app.test']);
    expect(gateway.exit.takeUse()).toEqual({ reached: [host], refused: [] });
    expect(gateway.exit.takeUse()).toEqual({ reached: [], refused: [] });
  });

  test('is refused at first, with no look-up, and told the line that would allow it', async () => {
    const { gateway, lookups, origin, host, open } = await setUp();
    const answer = await text(open(ask(host)));
    expect(answer).toMatch(/^HTTP\/1.1 403 .*permissions\.network/s);
    expect(answer).toContain(`- "${host}"`);
    expect([lookups, origin.sockets]).toEqual([[], []]);
    expect(gateway.exit.takeUse()).toEqual({ reached: [], refused: [host] });
  });

  test.each(['app.test', '127.0.0.1', '0x7f.1', '[::ffff:127.0.0.1]'])(
    'is refused the private host %s when only public ones are allowed',
    async (name) => {
      const { gateway, origin, open } = await setUp();
      gateway.setPolicy({ hosts: [`*.test:${origin.port}`], publicHosts: 'any' });
      expect(await text(open(ask(`${name}:${origin.port}`)))).toMatch(/^HTTP\/1.1 403 .*must be listed exactly/s);
      expect(origin.sockets).toEqual([]);
    },
  );

  test('gets a 502 for a name that does not resolve', async () => {
    const { host, open, allow } = await setUp(undefined, () => {
      throw Object.assign(new Error('no such name'), { code: 'ENOTFOUND' });
    });
    allow(host);
    expect(await text(open(ask(host)))).toMatch(/^HTTP\/1.1 502 .*ENOTFOUND/s);
  });

  test('is cut at both ends by a new policy', async () => {
    const { origin, host, open, allow } = await setUp(createHttpServer());
    allow(host);
    const client = open(ask(host)).resume();
    await until(() => origin.sockets[0]?.bytesRead);
    allow();
    await until(() => client.closed && origin.sockets[0].closed);
    expect(origin.sockets).toHaveLength(1);
  });

  test('is not connected if the policy changes during its look-up', async () => {
    const context = await setUp(undefined, () => {
      if (context.lookups.length === 1) context.allow(`later.test:${context.origin.port}`);
      return LOOPBACK;
    });
    context.allow(context.host);
    expect(await text(context.open(ask(context.host)))).toBe('');
    expect(await text(context.open(ask(`later.test:${context.origin.port}`)))).toContain('hello');
    expect(context.origin.sockets).toHaveLength(1);
  });
});

test('a tunnel lets each direction end by itself', async () => {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.resume().once('end', () => socket.end(`got ${socket.bytesRead} bytes`));
  });
  const { host, open, allow } = await setUp(server);
  allow(host);
  expect(await text(open(tunnel(host)).end(Buffer.alloc(300_000)))).toMatch(/got 300000 bytes$/);
});

test('a plain request keeps its method, path and body, but not a false host or the headers of its hop', async () => {
  const server = createHttpServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    response.writeHead(201, { 'set-cookie': ['a=1', 'b=2'] });
    response.end(JSON.stringify({ method, url, headers, body: await text(incoming) }));
  });
  const { proxy, host, allow } = await setUp(server);
  allow(host);
  const headers = { host: 'other.test', 'proxy-authorization': 'x', connection: 'x-hop', 'x-hop': '1', 'x-kept': '1' };
  const answer = await new Promise((resolve) => {
    const options = { host: '127.0.0.1', port: proxy.port, method: 'PUT', path: `http://${host}/@a%2fb?c=d`, headers };
    const outgoing = request(options, resolve);
    outgoing.write('in two ');
    outgoing.end('parts');
  });
  expect([answer.statusCode, answer.headers['set-cookie']]).toEqual([201, ['a=1', 'b=2']]);
  expect(JSON.parse(await text(answer))).toEqual({
    method: 'PUT',
    url: '/@a%2fb?c=d',
    headers: { host, 'x-kept': '1', connection: 'close', 'transfer-encoding': 'chunked' },
    body: 'in two parts',
  });
});

test('pipelined requests open one connection between them', async () => {
  const { origin, host, open, allow } = await setUp();
  allow(host);
  expect(await text(open(`GET http://${host}/ HTTP/1.1\r\nHost: ${host}\r\n\r\n`.repeat(20)))).toContain('hello');
  expect(origin.sockets).toHaveLength(1);
});

test.each(['', 'not http', 'HTTP/1.1 099 Odd\r\n\r\n', 'HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n'])(
  'a server that answers %j gives a 502',
  async (answer) => {
    const { host, open, allow } = await setUp(createServer((socket) => socket.once('data', () => socket.end(answer))));
    allow(host);
    expect(await text(open(get(host)))).toMatch(/^HTTP\/1.1 502 /);
  },
);

test.each([
  'GET / HTTP/1.1\r\nHost: app.test\r\n\r\n',
  'GET ftp://app.test/ HTTP/1.1\r\nHost: app.test\r\n\r\n',
  tunnel('app.test'),
  'not http\r\n\r\n',
])('%j is a bad request', async (bytes) => {
  const { lookups, open } = await setUp();
  expect(await text(open(bytes))).toMatch(/^HTTP\/1.1 400 /);
  expect(lookups).toEqual([]);
});

test.each([
  ['requests', 129, 0],
  ['bytes', 5, 30 * 2 ** 20],
])(
  'a sandbox that holds too many %s open to a served handler is refused, until it lets go',
  async (_, count, length) => {
    const { gateway, open } = await setUp();
    let held = 0;
    gateway.endpoints.add('/hold', async ({ signal }) => {
      held += 1;
      await once(signal, 'abort');
      held -= 1;
      return new Response();
    });
    const body = Buffer.alloc(length);
    const post = () => {
      const client = open(`POST /hold HTTP/1.1\r\nHost: a\r\nContent-Length: ${length}\r\n\r\n`).on('error', () => {});
      client.write(body);
      return client;
    };
    const clients = Array.from({ length: count - 1 }, post);
    await until(() => held === count - 1);
    expect(String(await once(post(), 'data'))).toMatch(/^HTTP\/1.1 429/);
    for (const client of clients) client.destroy();
    await until(() => held === 0);
    post();
    await until(() => held === 1);
  },
);
