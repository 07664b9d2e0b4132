import { describe, expect, it } from 'vitest';
import { caller, calling, failureOf, KEY, result, scriptedProvider, user } from './providers.ts';

describe.each(['chat', 'responses'])('a conversation through the %s API', (api) => {
  it('carries text, calls and usage there and back', async () => {
    const { complete, requests } = await scriptedProvider(api, () => ({
      text: 'Looking 🔍 now.',
      calls: [
        { name: 'bash', arguments: { command: 'echo "é🙂"' } },
        { name: 'read', arguments: { path: 'a.ts' } },
      ],
      usage: { input: 100, cached: 60, output: 7 },
    }));

    const { message, ...rest } = await complete();
    expect(rest).toEqual({ truncated: false, usage: { inputTokens: 100, cachedTokens: 60, outputTokens: 7 } });
    expect(message).toMatchObject({
      text: 'Looking 🔍 now.',
      toolCalls: [
        { name: 'bash', arguments: '{"command":"echo \\"é🙂\\""}' },
        { name: 'read', arguments: '{"path":"a.ts"}' },
      ],
    });

    const results = message.toolCalls.map((call) => result(call.id));
    await complete({ messages: [user('Hello'), JSON.parse(JSON.stringify(message)), ...results, user('Go on')] });
    expect(requests[1]).toEqual({
      api,
      images: [],
      headers: expect.any(Object),
      body: expect.objectContaining({ stream: true }),
      model: 'some-model',
      system: 'Be brief.',
      tools: ['bash'],
      maxOutputTokens: 32_000,
      apiKey: KEY,
      messages: [user('Hello'), { ...message, replay: undefined }, ...results, user('Go on')],
    });
  });

  it('is counted at four characters a token unless the script says otherwise', async () => {
    const { complete } = await scriptedProvider(api, () => ({ text: 'x'.repeat(40) }));
    const { usage } = await complete({ system: 'x'.repeat(80), messages: [user('x'.repeat(320))], tools: [] });
    expect(usage).toEqual({ inputTokens: 100, cachedTokens: 0, outputTokens: 10 });
  });

  it('reports a cut-off call as written, and can go on after it', async () => {
    const { complete, requests } = await scriptedProvider(api, () => ({
      calls: [{ name: 'bash', arguments: '{"command": "rm -r /tmp/a' }],
      truncated: true,
    }));
    const { message, truncated } = await complete();
    expect([truncated, message.toolCalls[0].arguments]).toEqual([true, '{"command": "rm -r /tmp/a']);

    await complete({ messages: [user('Hello'), message, result(message.toolCalls[0].id)] });
    expect(requests[1].messages[1].toolCalls[0].arguments).toBe('{}');
  });

  it('sends no empty message and no half of a character', async () => {
    const { complete, requests } = await scriptedProvider(api, () => ({}));
    const { message: empty } = await complete();
    await complete({
      messages: [user('🙂 \ud83d'), empty, user(' \n'), calling('a', 'b'), result('a', ''), result('b', '\ude42')],
    });
    expect(requests[1].messages).toEqual([
      user('🙂 \ufffd'),
      calling('a', 'b'),
      result('a', '(no output)'),
      result('b', '\ufffd'),
    ]);
  });

  it('continues a history that the other API began', async () => {
    const script = () => ({ text: 'Hi', calls: [{ name: 'bash', arguments: {} }] });
    const { url, complete, requests } = await scriptedProvider(api, script);
    const other = await caller({ api: api === 'chat' ? 'responses' : 'chat', baseUrl: url });
    const { message } = await other();
    await complete({ messages: [user('Hello'), message, result(message.toolCalls[0].id)] });
    expect(requests[1].messages[1]).toEqual({ ...message, replay: undefined });
  });

  it("renames another provider's unusable call ids, the same way each time", async () => {
    const { complete, requests } = await scriptedProvider(api, () => ({}));
    const ids = ['x'.repeat(90), 'functions.bash:0'];
    const messages = [user('Hello'), calling(...ids), ...ids.map((id) => result(id))];
    await complete({ messages });
    await complete({ messages });
    expect(requests[0].messages[1].toolCalls.map((call) => call.id).join()).toMatch(/^\w{9},\w{9}$/);
    expect(requests[1].messages).toEqual(requests[0].messages);
  });

  it.each([
    ['a call with no result', [calling('a')], 'No result follows the tool call a'],
    ['a result with no call', [result('a')], 'No tool call awaits the result for a'],
    ['a second result', [calling('a'), result('a'), result('a')], 'No tool call awaits'],
    ['a message between a call and its result', [calling('a'), user('Wait'), result('a')], 'No result follows'],
    ['two calls with one id', [calling('a', 'a'), result('a')], 'Two tool calls'],
  ])('is rejected by the scripted model for %s', async (_, history, complaint) => {
    const { complete, requests } = await scriptedProvider(api, () => ({}));
    const error = await failureOf(complete({ messages: [user('Hello'), ...history] }));
    expect(error.output).toContain(complaint);
    expect(requests).toEqual([]);
  });

  it('shows the error of a script that throws', async () => {
    const { complete } = await scriptedProvider(api, () => Promise.reject(new Error('No script for this card')));
    await expect(complete()).rejects.toThrow('500 No script for this card');
  });
});
