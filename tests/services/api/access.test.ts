import { describe, expect, it } from 'vitest';
import { forwardingAdvice } from '../../../services/api/forwarding.ts';
import { BEARER, openApi, PAGE, TOKEN } from './support.ts';

const HTML = { accept: 'text/html' };
const REFRESH = 'http://localhost:4646/api/v1/refresh';

async function outcomeOf(app, url, headers, method = 'GET') {
  const response = await app.request(url, { method, headers });
  return response.ok ? 'ok' : (await response.json()).error.code;
}

async function cookieOf(app, token = TOKEN) {
  return (await app.request(`/?token=${token}`)).headers.get('set-cookie').split(';')[0];
}

describe('who may call', () => {
  it("lets the page's cookie write from its own origin, and from no other", async () => {
    const { app, another } = await openApi();
    const cookie = await cookieOf(app);
    const cases = [
      [{ origin: 'http://localhost:4646', 'sec-fetch-site': 'same-origin' }, 'ok'],
      [{ origin: 'http://localhost:3000', 'sec-fetch-site': 'same-site' }, 'cross_site'],
      [{ origin: 'http://localhost:3000' }, 'cross_site'],
      [{ origin: 'https://other.example' }, 'cross_site'],
      [{ origin: 'null' }, 'cross_site'],
      [{ 'sec-fetch-site': 'cross-site' }, 'cross_site'],
      [{ 'sec-fetch-site': 'same-site' }, 'cross_site'],
    ];
    for (const [headers, outcome] of cases) {
      const label = JSON.stringify(headers);
      expect.soft(await outcomeOf(app, REFRESH, { cookie, ...headers }, 'POST'), label).toBe(outcome);
      expect
        .soft(await outcomeOf(app, 'http://localhost:4646/metrics', { ...BEARER, ...headers }), label)
        .toBe(outcome);
    }
    // A proxy may put the address that it forwards to in the Host header.
    const proxied = { cookie, origin: 'https://drover.example', 'sec-fetch-site': 'same-origin' };
    const site = { host: '127.0.0.1', url: 'https://drover.example' };
    expect(await outcomeOf(app, REFRESH, proxied, 'POST')).toBe('cross_site');
    expect(await outcomeOf(another({ site }), REFRESH, proxied, 'POST')).toBe('ok');
  });

  it('answers to its own names on any port, and to no foreign one', async () => {
    const { another } = await openApi();
    const local = ['localhost:9000', '127.0.0.1:4646', '[::1]:4646', 'drover.localhost'];
    const foreign = ['rebound.example', 'localhost.rebound.example', '127.0.0.1.rebound.example'];
    const [lan, named] = [['192.0.2.7:4646', 'control:4646'], 'drover.example'];
    const cases = [
      [{ host: '127.0.0.1', url: null }, local, [...foreign, ...lan, named]],
      [{ host: '0.0.0.0', url: null }, [...local, ...lan], [...foreign, named]],
      [{ host: 'Drover.example', url: null }, [named], foreign],
      [{ host: '127.0.0.1', url: 'https://drover.example' }, [...local, named], [...foreign, ...lan]],
    ];
    for (const [site, own, others] of cases) {
      const app = another({ site });
      for (const host of [...own, ...others]) {
        const ask = (path) => outcomeOf(app, `http://${host}${path}`, BEARER);
        const outcome = own.includes(host) ? 'ok' : 'foreign_host';
        const outcomes = await Promise.all(['/api/v1/tasks', '/', '/healthz'].map(ask));
        expect.soft(outcomes, `${host} at ${site.host}`).toEqual([outcome, outcome, 'ok']);
      }
    }
  });

  it('does not start with an empty token, and takes one that was kept with a line break', async () => {
    const { another } = await openApi();
    for (const token of ['', ' \n']) expect(() => another({ token })).toThrow('token is empty');
    expect(await outcomeOf(another({ token: `${TOKEN}\n` }), '/api/v1/tasks', BEARER)).toBe('ok');
  });

  it('gives each Drover a cookie of its own, which is not the token', async () => {
    const { app, another } = await openApi();
    const neighbour = another({ token: 'another-token' });
    const [mine, theirs] = [await cookieOf(app), await cookieOf(neighbour, 'another-token')];
    const [name, value] = mine.split('=');
    expect(theirs.split('=')[0]).not.toBe(name);
    for (const each of [app, neighbour]) {
      expect(await outcomeOf(each, '/api/v1/tasks', { cookie: `${mine}; ${theirs}` })).toBe('ok');
    }
    for (const headers of [{ cookie: theirs }, { cookie: `${name}=wrong` }, { authorization: `Bearer ${value}` }]) {
      expect(await outcomeOf(app, '/api/v1/tasks', headers)).toBe('unauthorized');
    }
    const refused = await app.request(`/api/v1/tasks?token=${TOKEN}`);
    expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
  });
});

describe('the page', () => {
  it('takes the token out of any address, right or wrong, and stays on this host', async () => {
    const { app, another } = await openApi();
    const open = async (url, on = app) => {
      const { headers } = await on.request(url, { headers: HTML });
      return [headers.get('location'), headers.get('set-cookie')];
    };
    const cookie = expect.stringMatching(/HttpOnly; SameSite=Strict$/);
    expect(await open(`/tasks/ENG-1?tab=runs&sign_in=failed&token=${TOKEN}`)).toEqual([
      '/tasks/ENG-1?tab=runs',
      cookie,
    ]);
    expect(await open('/tasks/ENG-1?token=wrong')).toEqual(['/tasks/ENG-1?sign_in=failed', null]);
    expect(await open(`http://localhost//other.example/?token=${TOKEN}`)).toEqual(['/other.example/', cookie]);
    const encrypted = another({ site: { host: '127.0.0.1', url: 'https://drover.example' } });
    expect((await open(`http://drover.example/?token=${TOKEN}`, encrypted))[1]).toContain('Secure');
    expect((await open(`http://localhost/?token=${TOKEN}`, encrypted))[1]).not.toContain('Secure');
  });

  it('is served for deep links, with only its own files, under a strict policy', async () => {
    const { app, another } = await openApi();
    const cookie = await cookieOf(app);
    const open = async (path, headers = { cookie }) => {
      const response = await app.request(path, { headers });
      return [response.status, response.headers.get('cache-control'), await response.text()];
    };
    for (const path of ['/', '/index.html', '/runs/ENG-1.2', '/assets', '/..%2f..%2fpackage.json']) {
      expect(await open(path), path).toEqual([200, 'no-store', PAGE['index.html']]);
    }
    expect(await open('/tasks/ENG-1', { ...HTML, 'sec-fetch-site': 'cross-site' })).toEqual([
      401,
      'no-store',
      PAGE['index.html'],
    ]);
    expect(await open('/assets/page-1a2b.js', {})).toEqual([200, expect.stringContaining('immutable'), 'start();']);
    expect(await open('/icon.svg', {})).toEqual([200, 'no-cache', '<svg/>']);
    for (const path of ['/assets/gone.js', '/assets/..%2findex.html', '/api/v2/tasks', '/webhooks/other']) {
      expect(await outcomeOf(app, path, { cookie }), path).toBe('not_found');
    }
    const policy = (await app.request('/', { headers: { cookie } })).headers.get('content-security-policy');
    expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|http|\*/);
    expect(await outcomeOf(another({ pageDir: '/no/such/folder' }), '/', { cookie })).toBe('unavailable');
    expect((await app.request('/api/v1/pulls/7', { headers: HTML })).headers.get('location')).toBe('/pulls/7');
  });
});

it('says how to forward the port over SSH, where the link needs that', () => {
  const env = { SSH_CONNECTION: '192.0.2.1 50000 192.0.2.9 2222', USER: 'ana' };
  expect(forwardingAdvice('http://127.0.0.1:4646', env)).toContain('ssh -p 2222 -L 4646:127.0.0.1:4646 ana@192.0.2.9');
  expect(forwardingAdvice('https://drover.example', env)).toBeNull();
  expect(forwardingAdvice('http://127.0.0.1:4646', { USER: 'ana' })).toBeNull();
});
