import { describe, expect, test } from 'vitest';
import { Outage, Refusal } from '../../../../core/errors.ts';
import { BrokenReply } from '../../../../core/ports/model.ts';
import { until } from '../../../support/until.ts';
import { APIS, GRANTED, handMade, KEY, proxyTo, scripted } from './support.ts';

const EVENTS = { 'content-type': 'text/event-stream' };

/** Reads a stream as it comes. */
function follow(response) {
  const seen = { text: '', ended: null };
  seen.ended = (async () => {
    for await (const chunk of response.body) seen.text += Buffer.from(chunk);
  })();
  return seen;
}

describe.each(Object.keys(APIS))('a call through %s', (api) => {
  const { cap, end } = APIS[api];

  test.each([true, false])('is passed on with the real key, and recorded (stream: %s)', async (stream) => {
    const usage = { input: 100, cached: 60, cacheWrite: api === 'chat' ? 0 : 30, output: 7 };
    const provider = await scripted(() => ({
      text: 'Looking 🔍',
      calls: [{ name: 'bash', arguments: { command: 'ls é' } }],
      usage,
    }));
    const { call, replies, onCall } = proxyTo(provider);
    const headers = {
      authorization: 'Bearer dummy',
      'x-api-key': 'dummy',
      'openai-organization': 'dummy',
      cookie: 'dummy',
    };
    const response = await call(api, { stream }, { headers });

    expect(response.headers.get('content-type')).toBe(stream ? 'text/event-stream' : 'application/json');
    expect(await response.text()).toContain('"bash"');
    expect(provider.requests).toMatchObject([{ api, apiKey: KEY, messages: [{ text: 'Hello' }] }]);
    expect(JSON.stringify(provider.requests[0].headers)).not.toContain('dummy');
    expect(replies).toEqual([
      {
        message: {
          role: 'assistant',
          text: 'Looking 🔍',
          toolCalls: [{ id: expect.stringMatching(/^call_/), name: 'bash', arguments: '{"command":"ls é"}' }],
        },
        truncated: false,
        usage: { inputTokens: 100, cachedTokens: 60, cacheWriteTokens: usage.cacheWrite, outputTokens: 7 },
      },
    ]);
    expect(onCall.mock.calls).toEqual([[null]]);
  });

  test('has its cap lowered to what is granted, and never raised', async () => {
    const provider = await scripted(() => ({ text: 'Hi', truncated: true }));
    const { call, replies } = proxyTo(provider);
    for (const asked of [undefined, 1e6, -1, '999999', 100]) await call(api, { [cap]: asked });
    expect(provider.requests.map((request) => request.maxOutputTokens)).toEqual([
      GRANTED,
      GRANTED,
      GRANTED,
      GRANTED,
      100,
    ]);
    expect(replies[0].truncated).toBe(true);
  });

  test.each(['recorded', 'lost'])('gets its end only once the call is %s', async (outcome) => {
    let settle = null;
    const meter = (perform) =>
      perform().then(
        () =>
          new Promise((resolve, reject) => {
            settle = () => (outcome === 'recorded' ? resolve(null) : reject(new Error('The lease is lost.')));
          }),
      );
    const { call } = proxyTo(await scripted(() => ({ text: 'ab☃' })), { meter });
    const seen = follow(await call(api, { stream: true }));
    await until(() => settle && seen.text.includes('☃'));
    expect(seen.text).not.toContain(end);
    settle();
    await seen.ended;
    expect([seen.text.includes(end), seen.text.includes('Drover has ended')]).toEqual([
      outcome === 'recorded',
      outcome === 'lost',
    ]);
  });

  test('is refused for a model that is not configured, or not for this API', async () => {
    const provider = await scripted();
    const { call } = proxyTo(provider);
    for (const model of ['other', `${api}-model:online`, api === 'chat' ? 'messages-model' : 'chat-model']) {
      const response = await call(api, { model });
      const body = await response.json();
      expect([response.status, body.type]).toEqual([400, api === 'messages' ? 'error' : undefined]);
      expect(body.error.message).toMatch(new RegExp(`does not allow the model "${model}".*"${api}-model" at POST`));
    }
    expect(provider.requests).toEqual([]);
  });

  test.each([
    [429, `Slow down, ${KEY}`, Outage, 'Slow down, [redacted]'],
    [400, 'prompt is too long', Refusal, 'prompt is too long'],
    [401, `Wrong key: ${KEY.slice(0, 12)}…`, Refusal, 'for want of a valid key'],
  ])("passes on the provider's %i without the key", async (status, message, kind, shown) => {
    const { call, failures, onCall, onEnd } = proxyTo(await scripted(() => ({ status, message })));
    const response = await call(api, { stream: true });
    const { error } = await response.json();
    expect([response.status, error.message]).toEqual([status, expect.stringContaining(shown)]);
    expect(JSON.stringify([error, failures[0].message, failures[0].output])).not.toContain('sk-marker');
    expect(failures[0]).toBeInstanceOf(kind);
    expect(failures[0]).not.toBeInstanceOf(BrokenReply);
    expect([onCall.mock.calls, onEnd.mock.calls]).toEqual([[failures], []]);
  });

  test.each([
    ['ends early', (response) => response.end('data: {}\n\n'), 'it ended early'],
    ['falls silent', (response) => response.write('data: {}\n\n'), 'nothing came for'],
    [
      'reports an error',
      (response) => response.end(`data: {"type":"error","error":{"message":"Oops ${KEY}"}}\n\n`),
      'Oops [redacted]',
    ],
  ])('is a broken reply when the stream %s', async (name, write, shown) => {
    const provider = await handMade((_, response) => write(response.writeHead(200, EVENTS)));
    const { call, failures } = proxyTo(provider, { timeoutMs: name === 'falls silent' ? 100 : null });
    expect(await (await call(api, { stream: true })).text()).toContain(shown);
    expect(failures).toEqual([expect.any(BrokenReply)]);
  });
});

describe('the model proxy', () => {
  const halt = { kind: 'over_budget', need: { tokens: 1, usd: 1 } };
  const error = new Outage('Redis', 'it is down');

  test.each([
    [{ halt }, async () => halt],
    [{ error }, () => Promise.reject(error)],
  ])('hands over %o once, and refuses in a way that agents do not retry', async (ending, meter) => {
    const provider = await scripted();
    const { call, onEnd } = proxyTo(provider, { meter });
    for (const response of [...(await Promise.all([call('chat'), call('messages')])), await call('responses')]) {
      expect([response.status, response.headers.get('x-should-retry')]).toEqual([400, 'false']);
    }
    expect([onEnd.mock.calls, provider.requests]).toEqual([[[ending]], []]);
  });

  test.each(['leaves', 'is closed'])('breaks off, and still charges for, a call whose agent %s', async (how) => {
    const provider = await handMade((_, response) => response.writeHead(200, EVENTS).write('data: {}\n\n'));
    const { proxy, call, failures, onCall, onEnd } = proxyTo(provider);
    const client = new AbortController();
    await call('chat', { stream: true }, { signal: client.signal });
    if (how === 'leaves') client.abort();
    else await proxy.close();
    await until(() => proxy.callsInFlight === 0 && provider.sockets[0].destroyed);
    expect([failures, onCall.mock.calls, onEnd.mock.calls]).toEqual([[expect.any(BrokenReply)], [], []]);
  });

  test('follows no redirect, and says so', async () => {
    const elsewhere = await handMade((_, response) => response.end());
    const provider = await handMade((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
    const { call, failures } = proxyTo(provider);
    expect((await (await call('messages')).json()).error.message).toContain('redirected');
    expect([elsewhere.sockets, failures]).toEqual([[], [expect.any(Refusal)]]);
  });

  test('keeps from a chat client the usage that it did not ask for', async () => {
    const { call } = proxyTo(await scripted());
    const ask = async (extra) => (await call('chat', { stream: true, ...extra })).text();
    expect(await ask({ stream_options: { include_usage: false } })).not.toContain('prompt_tokens');
    expect(await ask({ stream_options: { include_usage: true } })).toMatch(/prompt_tokens.*\n\ndata: \[DONE]\n\n$/);
  });

  test('leaves the meter to estimate what a provider did not count', async () => {
    const { call, replies } = proxyTo(await scripted(() => ({ text: 'Hi', usage: { input: 0, output: 0 } })));
    await call('chat');
    expect(replies[0].usage).toBeNull();
  });

  test("learns a provider's name for the cap, and its greatest cap", async () => {
    const provider = await scripted(({ body }) => {
      if (body.max_tokens) return { status: 400, message: "Use 'max_completion_tokens' instead." };
      const message = 'max_tokens is too large: this model supports at most 1500 completion tokens.';
      return body.max_completion_tokens > 1_500 ? { status: 400, message } : { text: 'Hi' };
    });
    const { call } = proxyTo(provider);
    for (const _ of [1, 2]) expect((await call('chat')).status).toBe(200);
    expect(provider.requests.map((request) => request.maxOutputTokens)).toEqual([GRANTED, GRANTED, 1_500, 1_500]);
  });

  test('records custom and namespaced calls', async () => {
    const calls = [
      { name: 'apply_patch', arguments: '*** Begin Patch', custom: true },
      { name: 'ask', namespace: 'mcp__board', arguments: '{}' },
    ];
    const { call, replies } = proxyTo(await scripted(() => ({ calls })));
    await (await call('responses', { stream: true })).text();
    expect(replies[0].message.toolCalls).toMatchObject([
      { name: 'apply_patch', arguments: '*** Begin Patch' },
      { name: 'mcp__board.ask' },
    ]);
  });

  test('does not take the bytes of an image for text', async () => {
    const provider = await scripted();
    const { call, estimates } = proxyTo(provider);
    const data = 'A'.repeat(1_000_000);
    const url = `data:image/png;base64,${data}`;
    const said = (part) => [{ role: 'user', content: [part] }];
    await call('responses', { input: said({ type: 'input_image', image_url: url }) });
    await call('chat', { messages: said({ type: 'image_url', image_url: { url } }) });
    await call('messages', {
      messages: said({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }),
    });
    expect(provider.requests.map(({ images }) => images.length === 1 && images[0] === url)).toEqual([true, true, true]);
    expect(estimates.filter((tokens) => tokens > 1_000 && tokens < 5_000)).toHaveLength(3);
  });

  test('does not take text for an image, whatever it is called', async () => {
    const { call, estimates } = proxyTo(await scripted());
    const parameters = { replay: { type: 'image_url', image_url: `data:image/png;base64,${'A'.repeat(300_000)}` } };
    await call('chat', { tools: [{ type: 'function', function: { name: 'a', parameters } }] });
    expect(estimates[0]).toBeGreaterThan(100_000);
  });

  test('answers side routes itself, and has no others', async () => {
    const provider = await handMade((_, response) => response.end());
    const { proxy, post } = proxyTo(provider);
    const counted = await post('/messages/count_tokens?beta=true', { system: 'x'.repeat(3_000) });
    expect((await counted.json()).input_tokens).toBeCloseTo(1_000, -2);
    const { data } = await (await proxy.handle(new Request('http://127.0.0.1/models/v1/models'))).json();
    expect(data.map(({ id }) => id)).toEqual(['responses-model', 'chat-model', 'messages-model']);
    for (const path of ['/files', '/embeddings', '/messages/batches', '/responses/compact']) {
      expect((await post(path, { model: 'chat-model' })).status).toBe(404);
    }
    expect((await post('/responses', [])).status).toBe(400);
    expect(provider.sockets).toEqual([]);
  });
});
