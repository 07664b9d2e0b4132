import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { deliver, held } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { API_TOKEN, createWorld, startWorld } from '../support/world.ts';

const BEARER = { authorization: `Bearer ${API_TOKEN}` };

function send(world, route, { body, headers = BEARER, chunked = false } = {}) {
  const [method, path] = route.split(' ');
  const text = typeof body === 'object' ? JSON.stringify(body) : body;
  const payload = chunked ? new Blob([text]).stream() : text;
  return fetch(new URL(path, world.origin()), { method, headers, body: payload, duplex: 'half', redirect: 'manual' });
}

async function expectError(world, route, options, status, code, words = '') {
  const response = await send(world, route, options);
  const label = `${route} ${JSON.stringify(options).slice(0, 100)}`;
  expect.soft({ status: response.status, body: await response.json() }, label).toEqual({
    status,
    body: { error: { code, message: expect.stringContaining(words) } },
  });
}

async function allPages(world, path, key) {
  const pages = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await world.api('GET', `${path}${cursor}`);
    pages.push(page[key]);
    cursor = page.next === null ? null : `&cursor=${page.next}`;
  }
  return pages;
}

describe('the HTTP API', () => {
  it("needs the token, which the start-up link trades for the page's cookie", async () => {
    const world = await createWorld({ settings: { server: { token: null } } });
    const drover = await world.start({ env: { SSH_CONNECTION: '192.0.2.1 50000 192.0.2.9 22', USER: 'ana' } });
    const link = new URL(drover.origin);
    const token = link.searchParams.get('token');
    await until(() => drover.stdout.includes(`ssh -L ${link.port}:127.0.0.1:${link.port} ana@192.0.2.9`));
    expect((await send(world, 'GET /healthz', { headers: {} })).status).toBe(200);
    for (const route of ['GET /', 'GET /?token=wrong', 'GET /metrics', 'POST /api/v1/refresh', 'GET /api/none']) {
      for (const headers of [{}, BEARER, { authorization: token }]) {
        await expectError(world, route, { headers }, 401, 'unauthorized');
      }
    }

    const signedIn = await fetch(link, { redirect: 'manual' });
    const cookie = signedIn.headers.get('set-cookie').split(';')[0];
    const landing = await send(world, `GET ${signedIn.headers.get('location')}`, { headers: { cookie } });
    expect([landing.status, await landing.text()]).toEqual([200, expect.stringContaining('<script type="module"')]);
    const [create, body] = ['POST /api/v1/board/issues', { title: 'A card' }];
    expect((await send(world, create, { body, headers: { cookie, origin: link.origin } })).status).toBe(201);
    expect((await send(world, create, { body, headers: { authorization: `bearer ${token}` } })).status).toBe(201);
    await expectError(world, create, { body, headers: { cookie, origin: 'http://127.0.0.1:1' } }, 403, 'cross_site');
    // fetch sets the Host header itself.
    const [foreign] = await once(get(link, { headers: { host: 'rebound.example', cookie } }), 'response');
    expect([foreign.statusCode, (await json(foreign)).error.code]).toEqual([403, 'foreign_host']);
  });

  it('keeps the built-in board, pages its tasks, and names what is wrong with a request', async () => {
    const world = await startWorld({ settings: { polling: { interval_ms: 3_600_000 } } });
    const fields = { title: 'Grüße 🐑', description: 'Two\nlines', labels: ['a'], priority: 2 };
    expect(await world.api('POST', '/board/issues', fields)).toEqual({
      ...fields,
      identifier: 'DRV-1',
      column: 'Backlog',
      blocked_by: [],
      links: [],
      comments: [],
    });
    await world.comment('DRV-1', 'Hello');
    expect(await world.edit('drv-1', { column: 'in progress' })).toMatchObject({
      ...fields,
      column: 'In Progress',
      comments: [{ id: expect.any(String), author: 'operator', body: 'Hello' }],
    });

    // A write to the board is acted on at once, whatever the interval.
    for (let count = 0; count < 5; count++) await world.reaches(await world.ready({ blockedBy: ['DRV-1'] }), 'queued');
    const pages = await allPages(world, '/tasks?limit=2', 'tasks');
    expect(pages.map((page) => page.map(({ identifier }) => identifier))).toEqual([
      ['DRV-6', 'DRV-5'],
      ['DRV-4', 'DRV-3'],
      ['DRV-2'],
    ]);
    expect(pages[2][0]).toMatchObject({
      identifier: 'DRV-2',
      phase: 'queued',
      reason: 'Blocked by DRV-1.',
      reason_code: 'blocked',
      branch: null,
      pull_request: null,
      verification: null,
      usage: { input_tokens: 0, output_tokens: 0, usd: 0 },
      runs: [],
    });

    const invalid = [
      ['POST /board/issues', '{"title":', 'JSON'],
      ['POST /board/issues', [], 'object'],
      ['POST /board/issues', {}, 'title'],
      ['POST /board/issues', { title: ' ' }, 'title'],
      ['POST /board/issues', { title: 'A', colum: 'Ready' }, 'colum'],
      ['POST /board/issues', { title: 'A', column: 'Redy' }, 'Ready'],
      ['POST /board/issues', { title: 'A', priority: 9 }, 'priority'],
      ['POST /board/issues', { title: 'A', blocked_by: ['DRV-99'] }, 'DRV-99'],
      ['PATCH /board/issues/DRV-1', { blocked_by: ['DRV-1'] }, 'itself'],
      ['PATCH /board/issues/DRV-1', { labels: 'a' }, 'labels'],
      ['POST /board/issues/DRV-1/comments', { body: '' }, 'body'],
      ['POST /tasks/DRV-2/commands', { command: 'halt' }, 'stop, retry'],
      ['POST /tasks/DRV-2/commands', { command: 'budget', argument: -1 }, 'dollars'],
      ['POST /tasks/DRV-2/commands', { command: 'model' }, 'a name'],
      ['POST /tasks/DRV-2/reviews', { verdict: 'meh' }, 'request_changes'],
      ['GET /tasks?limit=0', undefined, 'limit'],
      ['GET /tasks?cursor=x', undefined, 'cursor'],
      ['GET /runs/x/events?cursor=1e30', undefined, 'cursor'],
    ];
    const under = (route) => route.replace(' ', ' /api/v1');
    for (const [route, body, words] of invalid) {
      await expectError(world, under(route), { body }, 400, 'invalid_request', words);
    }
    const missing = [
      ['GET /tasks/DRV-1'],
      ['GET /tasks/%E0%A4%A'],
      ['POST /tasks/DRV-99/commands', { command: 'stop' }],
      ['GET /board/issues/DRV-99'],
      ['PATCH /board/issues/DRV-99', {}],
      ['POST /board/issues/DRV-99/comments', { body: 'Hello' }],
      ['GET /runs/DRV-99-1/events'],
      ['GET /pulls/1'],
      ['GET /no/such/route'],
    ];
    for (const [route, body] of missing) await expectError(world, under(route), { body }, 404, 'not_found');
    await expectError(world, under('DELETE /board/issues/DRV-1'), {}, 405, 'method_not_allowed', 'PATCH');
    await expectError(
      world,
      under('POST /tasks/DRV-2/reviews'),
      { body: { verdict: 'approve' } },
      409,
      'no_pull_request',
    );
    for (const chunked of [false, true]) {
      const huge = { body: { title: 'x'.repeat(2 ** 20) }, chunked };
      await expectError(world, under('POST /board/issues'), huge, 413, 'too_large');
      expect((await send(world, under('PATCH /board/issues/DRV-1'), { body: fields, chunked })).status).toBe(200);
    }
    expect((await world.api('GET', '/board/issues')).issues).toHaveLength(6);
  });

  it("describes a task, and gives a run's events in pages or as they happen", async () => {
    const step = held((request) => ({ ...deliver(request), usage: { input: 1000, output: 200 } }));
    const world = await startWorld({ script: [step], settings: { models: { default: { price: null } } } });
    const issue = await world.ready();
    await step.reached;
    const [{ id }] = (await world.task(issue)).runs;
    const follow = (headers) =>
      send(world, `GET /api/v1/runs/${id}/events`, { headers: { ...BEARER, accept: 'text/event-stream', ...headers } });
    const parse = (text) => [...text.matchAll(/^data: (.*)\nid: (\d+)$/gm)].map(([, data]) => JSON.parse(data));

    const live = await follow();
    expect(live.headers.get('content-type')).toBe('text/event-stream');
    let streamed = '';
    for await (const text of live.body.pipeThrough(new TextDecoderStream())) {
      streamed += text;
      if (streamed.includes('"instruction"')) step.release();
    }
    const events = await world.events(id);
    expect(parse(streamed)).toEqual(events);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.at(-1)).toMatchObject({ at: expect.stringMatching(/^\d{4}-.*Z$/), type: 'ended' });
    expect(events.find(({ type }) => type === 'model_call').data.usage).toMatchObject({ input_tokens: 1000 });
    expect(await allPages(world, `/runs/${id}/events?limit=1`, 'events')).toEqual(events.map((event) => [event]));
    expect(parse(await (await follow({ 'last-event-id': '2' })).text())).toEqual(events.slice(2));
    // Any other answer makes a browser reconnect for ever.
    expect((await follow({ 'last-event-id': String(events.length) })).status).toBe(204);

    const task = await world.reaches(issue, 'review');
    expect(task).toMatchObject({
      identifier: issue,
      phase: 'review',
      reason: 'The pull request is waiting for review.',
      reason_code: 'review',
      branch: 'drover/drv-1-add-a-greeting',
      pull_request: {
        url: `${world.origin()}/api/v1/pulls/1`,
        state: 'open',
        head_sha: world.repository.head(task.branch),
      },
      verification: 'passed',
      usage: { input_tokens: 1000, output_tokens: 200, usd: null },
      runs: [{ id }],
    });
    await until(async () => (await world.statuses(issue))[0].includes('price is not known'));
  });

  it('sends a person to Linear and GitHub for what is kept there, and looks at them when asked', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      script: deliver,
      settings: { polling: { interval_ms: 3_600_000 } },
    });
    await until(() => world.linear.requests.some(({ operation }) => operation === 'Issues'));
    const issue = await world.ready();
    const refresh = await send(world, 'POST /api/v1/refresh');
    expect([refresh.status, await refresh.json()]).toMatchObject([202, { queued: true }]);
    const { pull_request } = await world.reaches(issue, 'review');
    const approval = { body: { verdict: 'approve' } };
    await expectError(world, `POST /api/v1/tasks/${issue}/reviews`, approval, 409, 'remote_forge', pull_request.url);
    await expectError(world, 'GET /api/v1/board/issues', {}, 404, 'not_found', 'tracker.kind');
  });
});
