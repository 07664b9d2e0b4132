import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { rootCertificates } from 'node:tls';
import { getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fetchFor } from '../../../adapters/models/silence.ts';
import { Misconfiguration } from '../../../core/errors.ts';
import { routeFetch } from '../../../support/outbound/fetch.ts';
import { outboundOf } from '../../../support/outbound/outbound.ts';
import { listen, testAuthority, upstreamProxy } from './servers.ts';

const proxyFor = (env, url) => outboundOf(env).proxyFor(new URL(url))?.url.host ?? null;

describe("the operator's proxy", () => {
  test('is chosen by scheme, from a variable of either case', () => {
    const env = { HTTPS_PROXY: 'http://upper:1', https_proxy: 'lower:2', HTTP_PROXY: 'http://plain:3', http_proxy: '' };
    expect(['https://a.test', 'http://a.test'].map((url) => proxyFor(env, url))).toEqual(['lower:2', 'plain:3']);
    expect(proxyFor({ HTTP_PROXY: 'plain:3' }, 'https://a.test')).toBeNull();
  });

  test.each([
    ['', ['localhost:8', '127.0.0.2', '[::1]'], ['a.test']],
    ['*', ['a.test', '10.0.0.1'], []],
    [
      'Corp.test, .b.test *.c.test',
      ['corp.test', 'x.corp.test.', 'b.test', 'x.c.test'],
      ['notcorp.test', 'corp.test.evil'],
    ],
    ['a.test:8443,[fd00::1]:443', ['a.test:8443', '[fd00::1]'], ['a.test', '[fd00::1]:8443']],
    [
      '10.0.0.0/8,192.168.1.1,fd00::/8,1.2.3.4/x',
      ['10.9.9.9', '192.168.1.1', '[fd12::1]'],
      ['11.0.0.1', '192.168.1.10'],
    ],
  ])('with NO_PROXY=%s is not used for %j', (NO_PROXY, direct, proxied) => {
    const isDirect = (host) => proxyFor({ HTTPS_PROXY: 'proxy:1', NO_PROXY }, `https://${host}`) === null;
    expect([...direct, ...proxied].filter(isDirect)).toEqual(direct);
  });

  test.each(['socks5://me:hunter2@proxy:1', 'http://me:12/hunter2@proxy:1', 'http://me:hunter2@'])(
    '%s is refused unquoted',
    (value) => {
      expect(() => outboundOf({ https_proxy: value })).toThrow(Misconfiguration);
      expect(() => outboundOf({ https_proxy: value })).toThrow(/^https_proxy is not the URL of an HTTP proxy.$/);
    },
  );

  test('has its password listed for hiding', () => {
    expect(outboundOf({ HTTP_PROXY: 'me:p%40ss@proxy:1' }).secrets).toEqual(['p@ss', btoa('me:p@ss')]);
  });
});

describe("the operator's authorities", () => {
  test('are what their files add to the public ones, and never a key that is kept with them', async () => {
    const { file, pair } = await testAuthority('a.test');
    const authority = readFileSync(file, 'utf8');
    writeFileSync(file, [rootCertificates[0], pair.key, authority.replaceAll('\n', '\r\n')].join('\n'));
    const outbound = outboundOf({ SSL_CERT_FILE: file, NODE_EXTRA_CA_CERTS: file });
    expect(outbound).toMatchObject({ authorities: [authority], isUnusual: false, warnings: [] });
  });

  test('are passed over, with a warning, when their file is of no use', () => {
    const { authorities, warnings } = outboundOf({
      SSL_CERT_FILE: '/no/such.pem',
      NODE_EXTRA_CA_CERTS: import.meta.filename,
    });
    expect([authorities, warnings]).toEqual([
      [],
      [
        expect.stringMatching(/^NODE_EXTRA_CA_CERTS .* no certificate/),
        expect.stringMatching(/^SSL_CERT_FILE .*ENOENT/),
      ],
    ]);
  });
});

test("Drover's own calls use the proxy and the authorities", async () => {
  const original = getGlobalDispatcher();
  onTestFinished(() => setGlobalDispatcher(original));
  const { file, pair } = await testAuthority('api.localhost', '127.0.0.1');
  const echo = (request, response) =>
    request.pipe(response.setHeader('login', request.headers['proxy-authorization'] ?? 'none'));
  const [plain, secure, proxy] = await Promise.all([
    listen(createServer(echo)),
    listen(createHttpsServer(pair, echo)),
    upstreamProxy(),
  ]);
  await routeFetch({
    ...outboundOf({ SSL_CERT_FILE: file }),
    proxyFor: (url) =>
      url.hostname === 'api.localhost' ? outboundOf(proxy.env).proxyFor(new URL('https://a.test')) : null,
  });

  for (const url of [
    `https://api.localhost:${secure.port}`,
    `http://api.localhost:${plain.port}`,
    `https://127.0.0.1:${secure.port}`,
  ]) {
    const response = await fetch(url, { method: 'POST', body: 'hello' });
    expect([await response.text(), response.headers.get('login')]).toEqual(['hello', 'none']);
  }
  expect(proxy.asked).toEqual([`api.localhost:${secure.port}`, `http://api.localhost:${plain.port}/`]);

  const patientFetch = await fetchFor({ timeoutMs: 3_600_000 });
  await patientFetch(`http://api.localhost:${plain.port}/slow-model`);
  expect(proxy.asked.at(-1)).toContain('slow-model');
});
