import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import {
  answering,
  caller,
  calling,
  chunk,
  completed,
  ENDING,
  KEY,
  rawProvider,
  result,
  scriptedProvider,
  streaming,
  user,
} from './providers.ts';

const stop = ENDING.chat;
const callChunk = (call) => chunk({ tool_calls: [call] });
const continuing = (message) => ({
  messages: [user('Hello'), message, ...message.toolCalls.map(({ id }) => result(id))],
});

describe('a provider other than OpenAI', () => {
  it("gets nothing from the OPENAI_* variables, and none of OpenAI's own parameters", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'private');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Team: private\nAuthorization: Bearer private');
    const { url, complete, requests } = await rawProvider({}, streaming(stop));
    await complete();
    await (await caller({ baseUrl: url }, null))();

    expect(JSON.stringify(requests)).not.toContain('private');
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, undefined]);
    expect(Object.keys(requests[0].body).sort().join(' ')).toBe(
      'max_tokens messages model stream stream_options tools',
    );
  });

  it("gets the ids and the order of turns that Mistral's models demand", async () => {
    const { complete, requests } = await rawProvider({ name: 'devstral-small' }, streaming(stop));
    const seen = { ...user('See'), images: ['data:image/png;base64,AA=='] };
    const opening = [user('Hello'), seen, user('A summary')];
    await complete({ messages: [...opening, calling('call_1'), result('call_1'), user('Go on'), user('Please')] });
    const { messages } = requests[0].body;
    expect(messages.map(({ role }) => role).join(' ')).toBe('system user assistant tool assistant user');
    expect(messages[3].tool_call_id).toMatch(/^[a-zA-Z0-9]{9}$/);
    expect(messages[1].content).toMatchObject([{ text: 'Hello\n\nSee\n\nA summary' }, { type: 'image_url' }]);
  });

  it.each([
    ['chat', 'max_tokens', "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
    ['chat', 'stream_options', 'Extra inputs are not permitted: stream_options'],
    ['responses', 'include', 'Encrypted content is not supported with this model.'],
  ])('is not sent the %s parameter %s again once it has rejected it', async (api, name, message) => {
    const { complete, requests } = await rawProvider({ api }, (response, body) =>
      (name in body ? answering(400, { error: { message } }) : streaming(ENDING[api]))(response),
    );
    await complete();
    await complete();
    expect(requests.map(({ body }) => name in body)).toEqual([true, false, false]);
  });
});

describe.each(['chat', 'responses'])('an output cap that is too large for the %s API', (api) => {
  async function capsSent(message, allowed) {
    const { complete, requests } = await scriptedProvider(api, ({ maxOutputTokens }) =>
      maxOutputTokens > allowed ? { status: 400, message } : { text: 'Hi' },
    );
    await complete();
    await complete();
    return requests.map((request) => request.maxOutputTokens);
  }

  it.each([
    ['max_tokens is too large: 32000. This model supports at most 16384 completion tokens.', 16_384],
    ['max_tokens: 32000 > 8192, which is the maximum for some-model-20241', 8192],
    ['Invalid max_tokens value, the valid range is [1, 8192]', 8192],
    ['maxOutputTokens must be from 1 (inclusive) to 8193 (exclusive)', 8192],
    ['max_output_tokens must be at most 16,000', 16_000],
    ['max_tokens is too large', 4096],
  ])('is lowered for good after "%s"', async (message, allowed) => {
    expect(await capsSent(message, allowed)).toEqual([32_000, allowed, allowed]);
  });

  it.each([
    ['The maximum context length is 32768 tokens. However, you requested 42000 tokens.', 22_768],
    ["'max_tokens' is too large. The maximum context length is 32768 tokens and you sent 9000 input tokens.", 23_768],
    ['input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000', 10_000],
  ])('is lowered for one call after "%s"', async (message, allowed) => {
    expect(await capsSent(message, allowed)).toEqual([32_000, allowed, 32_000, allowed]);
  });

  it('is lowered only once', async () => {
    const { complete, requests } = await scriptedProvider(api, () => ({
      status: 400,
      message: 'max_tokens: at most 9000',
    }));
    await expect(complete()).rejects.toThrow(Refusal);
    expect(requests).toHaveLength(2);
  });
});

describe('a chat stream', () => {
  const whole = (id, name) => ({ id, function: { name, arguments: '{"a":1}' } });

  it.each([
    [
      'no ids',
      [
        { index: 0, ...whole(undefined, 'a') },
        { index: 1, ...whole(undefined, 'b') },
      ],
    ],
    [
      'one id twice',
      [
        { index: 0, ...whole('x', 'a') },
        { index: 1, ...whole('x', 'b') },
      ],
    ],
    [
      'an id from an earlier turn',
      [
        { index: 0, ...whole('old', 'a') },
        { index: 1, ...whole('y', 'b') },
      ],
    ],
    [
      'one index twice',
      [
        { index: 0, ...whole('x', 'a') },
        { index: 0, ...whole('y', 'b') },
      ],
    ],
    ['neither ids nor indexes', [whole('', 'a'), whole('', 'b')]],
    [
      'interleaved pieces that repeat the name',
      ['{"a"', ':1}'].flatMap((piece) =>
        ['a', 'b'].map((name, index) => ({ index, id: name, function: { name, arguments: piece } })),
      ),
    ],
  ])('with %s gives two whole calls with ids of their own', async (_, deltas) => {
    const { complete } = await rawProvider({}, streaming(...deltas.map(callChunk), stop));
    const { toolCalls } = (await complete(continuing(calling('old')))).message;
    expect(toolCalls).toMatchObject(['a', 'b'].map((name) => ({ name, arguments: '{"a":1}' })));
    expect(new Set(['', 'old', ...toolCalls.map(({ id }) => id)]).size).toBe(4);
  });

  const counts = { prompt_tokens: 10, completion_tokens: 2 };
  it.each([
    ['on the choice', { choices: [{ usage: counts }] }, { inputTokens: 10, cachedTokens: 0, outputTokens: 2 }],
    [
      'partly in the total',
      { usage: { ...counts, total_tokens: 50 } },
      { inputTokens: 10, cachedTokens: 0, outputTokens: 40 },
    ],
    [
      'with writes to the cache',
      { usage: { ...counts, prompt_tokens_details: { cached_tokens: 4, cache_write_tokens: 5 } } },
      { inputTokens: 10, cachedTokens: 4, cacheWriteTokens: 5, outputTokens: 2 },
    ],
    ['all zero', { usage: { prompt_tokens: 0, completion_tokens: 0 } }, null],
    ['missing', { choices: [] }, null],
  ])('is read when its usage is %s', async (_, event, usage) => {
    const { complete } = await rawProvider({}, streaming(stop, event));
    expect((await complete()).usage).toEqual(usage);
  });

  it('has its reasoning sent back to the same model only', async () => {
    const extra_content = { google: { thought_signature: 'signed' } };
    const { url, complete, requests } = await rawProvider(
      {},
      streaming(
        chunk({ reasoning_content: 'Let me ', reasoning: 'Let me ' }),
        chunk({ reasoning_content: 'think.' }),
        callChunk({ index: 0, ...whole('functions.bash:0', 'bash'), extra_content }),
        stop,
      ),
    );
    const { message } = await complete();
    await complete(continuing(message));
    await (await caller({ baseUrl: url, name: 'another-model' }))(continuing(message));

    expect(requests[1].body.messages[2]).toEqual({
      role: 'assistant',
      content: null,
      reasoning_content: 'Let me think.',
      tool_calls: [{ ...whole('functions.bash:0', 'bash'), type: 'function', extra_content }],
    });
    expect(JSON.stringify(requests[2].body)).not.toMatch(/think|signed/);
  });

  it('has its reasoning details joined and sent back', async () => {
    const detail = (fields) => chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
    const events = [detail({ text: 'One, ' }), detail({ text: 'two.' }), detail({ signature: 'signed' })];
    const { complete, requests } = await rawProvider({}, streaming(...events, chunk({ content: 'Hi' }), stop));
    await complete(continuing((await complete()).message));
    expect(requests[1].body.messages[2].reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'One, two.', signature: 'signed' },
    ]);
  });
});

describe("a response's reasoning", () => {
  const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' };
  const bareCall = { type: 'function_call', call_id: 'call_1', name: 'bash', arguments: '{"a":1}' };
  const call = { ...bareCall, id: 'fc_1' };
  const replayed = (request) => request.body.input.slice(1, -1);

  it('is replayed in order, with nothing stored, to the same model only', async () => {
    const { url, complete, requests } = await rawProvider({ api: 'responses' }, streaming(completed(reasoning, call)));
    const { message } = await complete();
    await complete(continuing(message));
    await (await caller({ api: 'responses', baseUrl: url, name: 'another-model' }))(continuing(message));

    expect(requests[0].body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
    expect(requests.slice(1).map(replayed)).toEqual([[reasoning, call], [bareCall]]);
  });

  it('is found when the last event does not repeat it', async () => {
    const events = [reasoning, call].map((item) => ({ type: 'response.output_item.done', item }));
    const { complete, requests } = await rawProvider({ api: 'responses' }, streaming(...events, completed()));
    await complete(continuing((await complete()).message));
    expect(replayed(requests[1])).toEqual([reasoning, call]);
  });

  it.each([
    ['is only an id', [{ ...reasoning, encrypted_content: null }, call]],
    ['leads to nothing', [call, reasoning]],
  ])('is left out when it %s', async (_, output) => {
    const { complete, requests } = await rawProvider({ api: 'responses' }, streaming(completed(...output)));
    await complete(continuing((await complete()).message));
    expect(replayed(requests[1])).toEqual([bareCall]);
  });

  it('is left out when the provider can no longer read it', async () => {
    const unreadable = answering(400, { error: { message: 'The encrypted content could not be verified.' } });
    const { complete, requests } = await rawProvider({ api: 'responses' }, (response, { input }) =>
      (input.length > 3 ? unreadable : streaming(completed(reasoning, call)))(response),
    );
    await complete(continuing((await complete()).message));
    expect(replayed(requests[2])).toEqual([bareCall]);
  });
});
