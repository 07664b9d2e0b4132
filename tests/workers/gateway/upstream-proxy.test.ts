import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { allowedAddresses } from '../../../workers/gateway/addresses.ts';
import { Gateway } from '../../../workers/gateway/gateway.ts';
import { throughProxy } from '../../../workers/gateway/upstream-proxy.ts';
import { hasPrograms } from '../../support/programs.ts';
import { curlThrough, listen, testAuthority, testOutbound, upstreamProxy } from './servers.ts';

const echoServer = () =>
  listen(createHttpServer(({ headers }, response) => response.end(`${headers['proxy-authorization']} `)));

/** A gateway that can look up inside.test and no other name. */
async function setUp(env, policy) {
  const outbound = testOutbound(env, ['inside.test']);
  const gateway = new Gateway(outbound);
  const origin = await echoServer();
  const at = (name) => `${name}:${origin.port}`;
  gateway.setPolicy({ hosts: [at('listed.test'), at('inside.test')], publicHosts: [], ...policy });
  const { port } = await listen(createServer({ allowHalfOpen: true }, (client) => gateway.serve(client)));
  return { lookups: outbound.lookups, origin, at, curl: (...args) => curlThrough(port, [], ...args) };
}

describe.skipIf(!hasPrograms('curl')).each([
  ['a plain request', [], (host) => `http://${host}/`],
  ['a tunnel', ['--proxytunnel'], (host) => host],
])("behind the operator's proxy, %s", (_name, how, target) => {
  test.each(['http', 'https'])('goes by name to a listed host, and its login goes no further (%s)', async (scheme) => {
    const { file, pair } = await testAuthority('127.0.0.1');
    const proxy = await upstreamProxy({ pair: scheme === 'https' ? pair : null });
    const { lookups, at, curl } = await setUp({ ...proxy.env, NODE_EXTRA_CA_CERTS: file });
    expect(await curl(...how, at('listed.test'))).toBe('undefined 200');
    expect([proxy.asked, lookups]).toEqual([[target(at('listed.test'))], []]);
  });

  test('goes straight to a host in NO_PROXY', async () => {
    const proxy = await upstreamProxy();
    const { at, curl } = await setUp({ ...proxy.env, no_proxy: 'inside.test' });
    expect([await curl(...how, at('inside.test')), proxy.asked]).toEqual(['undefined 200', []]);
  });

  test('is still held to the policy, and to public addresses as far as they can be known', async () => {
    const proxy = await upstreamProxy();
    const closed = await setUp(proxy.env);
    await closed.curl(...how, closed.at('other.test'));
    const { at, curl } = await setUp(proxy.env, { hosts: [], publicHosts: 'any' });
    for (const name of ['inside.test', '127.0.0.1', 'bare', 'app.localhost', 'unknown.test'])
      await curl(...how, at(name));
    expect(proxy.asked).toEqual([target(at('unknown.test'))]);
  });
});

test.skipIf(!hasPrograms('curl')).each([
  [407, /^Drover allows this host, but .* answered 407. Check the login.*\n502$/],
  [503, /^The host, or the operator's own proxy, answered 503.\n503$/],
])("a proxy's %i is explained, and its page withheld", async (status, answer) => {
  const { env } = await upstreamProxy({ refuse: () => status });
  const { at, curl } = await setUp(env);
  expect(await curl(at('listed.test'))).toMatch(answer);
});

describe('an address that was checked', () => {
  async function ask(statusForAddress) {
    const { port } = await echoServer();
    const proxy = await upstreamProxy({ refuse: (target) => (target.startsWith('127.') ? statusForAddress : null) });
    const outbound = testOutbound(proxy.env);
    const passage = { destination: { host: 'app.test', port }, addresses: [{ address: '127.0.0.1', family: 4 }] };
    const outcome = await throughProxy(
      outbound.proxyFor(new URL('https://app.test')),
      passage,
      outbound,
      new AbortController().signal,
    ).then(
      ({ socket }) => socket.destroy() && 'connected',
      (error) => error.status,
    );
    return [outcome, ...proxy.asked.map((target) => target.split(':')[0])];
  }

  test('is what the proxy is asked for', async () => {
    expect(await ask(null)).toEqual(['connected', '127.0.0.1']);
  });

  test("gives way to the name if the proxy's rules forbid it, but not if it merely fails", async () => {
    expect(await ask(403)).toEqual(['connected', '127.0.0.1', 'app.test']);
    expect(await ask(503)).toEqual([502, '127.0.0.1']);
  });
});

describe('behind a proxy, the addresses of a host that must be public', () => {
  const found = (...addresses) => addresses.map((address) => ({ address, family: 4 }));

  test('are the public ones among those found', async () => {
    expect(await allowedAddresses('a.test', 'public', async () => found('10.0.0.1', '8.8.8.8'), true)).toEqual(
      found('8.8.8.8'),
    );
    expect(await allowedAddresses('169.254.169.254', 'public', null, true)).toBeNull();
  });

  test('are left to the proxy when the look-up hangs, unless the name is an internal one', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const answers = ['a.test', 'db.internal'].map((name) =>
      allowedAddresses(name, 'public', () => new Promise(() => {}), true),
    );
    vi.runAllTimers();
    expect(await Promise.all(answers)).toEqual([[], null]);
  });
});
