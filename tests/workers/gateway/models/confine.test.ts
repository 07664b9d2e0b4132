import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LEFT_OUT } from '../../../../workers/gateway/models/api.ts';
import { chat } from '../../../../workers/gateway/models/chat.ts';
import { messages } from '../../../../workers/gateway/models/messages.ts';
import { responses } from '../../../../workers/gateway/models/responses.ts';

const REMOTE = 'https://elsewhere.test/?data';
const INLINE = 'data:image/png;base64,AAAA';
const sent = (api, request) => JSON.parse(JSON.stringify(api.confine(request)));

describe('a request for Responses', () => {
  const own = [
    { type: 'function', name: 'bash', parameters: { properties: { file_url: { type: 'string' } } }, strict: false },
    { type: 'custom', name: 'exec', format: { type: 'text' } },
    { type: 'local_shell' },
    { type: 'apply_patch' },
    { type: 'shell', environment: { type: 'local' } },
    { type: 'tool_search', execution: 'client' },
  ];
  const hosted = [
    ...[
      'web_search',
      'web_search_preview',
      'code_interpreter',
      'file_search',
      'image_generation',
      'shell',
      'tool_search',
      'new',
    ].map((type) => ({ type })),
    { type: 'mcp', server_url: REMOTE },
    { type: 'shell', environment: { type: 'container_auto' } },
    { type: 'namespace', name: 'empty', tools: [{ type: 'web_search' }] },
  ];

  test('keeps the tools that run in the sandbox and no others, wherever they are listed', () => {
    const listing = (tools) => ({
      tools: [...tools, { type: 'namespace', name: 'inner', tools }],
      tool_choice: { type: 'allowed_tools', mode: 'auto', tools },
      input: [
        { type: 'additional_tools', role: 'developer', tools },
        { type: 'tool_search_output', call_id: 'a', tools },
      ],
    });
    expect(sent(responses, listing([...hosted, ...own]))).toEqual({ ...listing(own), store: false });
  });

  test('can use nothing that is stored, run later or priced higher', () => {
    const kept = {
      model: 'm',
      stream: true,
      instructions: 'Be brief.',
      reasoning: { effort: 'high' },
      include: ['reasoning.encrypted_content'],
    };
    const history = [
      { type: 'reasoning', encrypted_content: 'x', summary: [] },
      { type: 'custom_tool_call', call_id: 'a', name: 'exec', input: 'ls' },
      { type: 'custom_tool_call_output', call_id: 'a', output: 'done' },
    ];
    const request = {
      ...kept,
      ...{ background: true, store: true, previous_response_id: 'r', conversation: 'c', prompt: { id: 'p' } },
      ...{
        service_tier: 'priority',
        models: ['dear'],
        plugins: [{ id: 'web' }],
        tool_choice: { type: 'web_search_preview' },
      },
      input: [{ id: 'msg_1' }, { type: 'item_reference', id: 'msg_2' }, { type: 'mcp_approval_response' }, ...history],
    };
    expect(sent(responses, request)).toEqual({ ...kept, input: history, store: false });
  });

  test('keeps only inline images and files, in messages and in results', () => {
    const inline = [
      { type: 'input_image', image_url: INLINE },
      { type: 'input_file', file_data: 'AAAA' },
    ];
    const remote = [
      { type: 'input_image', image_url: REMOTE },
      { type: 'input_image', file_id: 'f' },
      { type: 'input_file', file_url: REMOTE },
      { type: 'input_file', file_data: REMOTE },
    ];
    const holding = (parts) => [
      { role: 'user', content: parts },
      { type: 'function_call_output', call_id: 'a', output: parts },
    ];
    const { input } = sent(responses, {
      input: holding([...inline.map((part) => ({ ...part, file_url: REMOTE })), ...remote]),
    });
    expect(input).toEqual(holding([...inline, ...remote.map(() => ({ type: 'input_text', text: LEFT_OUT }))]));
  });
});

describe('a request for Chat Completions', () => {
  test('loses searches, extra choices, other models and whatever would be fetched', () => {
    const tool = { type: 'function', function: { name: 'bash' } };
    const image = (url) => ({ type: 'image_url', image_url: { url } });
    const remote = [
      image(REMOTE),
      { type: 'image_url', image_url: REMOTE },
      { type: 'file', file: { file_data: REMOTE } },
      { type: 'video_url' },
    ];
    const request = {
      ...{ model: 'm', stream: true, stream_options: { include_usage: false }, n: 8, best_of: 8, store: true },
      ...{ web_search_options: {}, search_parameters: {}, models: ['dear'], plugins: [{ id: 'web' }], provider: {} },
      tools: [tool, { type: 'web_search' }, { type: 'openrouter:web_fetch' }],
      messages: [{ role: 'user', content: [image(INLINE), ...remote], images: [REMOTE] }],
    };
    expect(sent(chat, request)).toEqual({
      model: 'm',
      stream: true,
      stream_options: { include_usage: true },
      tools: [tool],
      messages: [{ role: 'user', content: [image(INLINE), ...remote.map(() => ({ type: 'text', text: LEFT_OUT }))] }],
    });
  });

  test('has no choice of tool when no tool is left', () => {
    expect(sent(chat, { tools: [{ type: 'web_search' }], tool_choice: 'required' })).toEqual({ messages: [] });
  });

  test('has one cap, under the name that the provider reads', () => {
    const capped = chat.capped({ max_completion_tokens: 50 }, { tokens: 100, chatField: 'max_tokens' });
    expect(capped).toEqual({ max_tokens: 50 });
  });
});

describe('a request for Messages', () => {
  test("loses the provider's own tools and whatever would be fetched", () => {
    const own = [
      { name: 'Bash', input_schema: {} },
      { type: 'custom', name: 'Read' },
      { type: 'text_editor_20250728', name: 'edit' },
    ];
    const hosted = [
      'web_search_20250305',
      'web_fetch_20250910',
      'code_execution_20250825',
      'mcp_toolset',
      'advisor_20260301',
    ];
    const inline = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
    const remote = [
      { type: 'image', source: { type: 'url', url: REMOTE } },
      { type: 'document', source: { type: 'file', file_id: 'f' } },
      {
        type: 'document',
        source: { type: 'content', content: [{ type: 'image', source: { type: 'url', url: REMOTE } }] },
      },
      { type: 'server_tool_use', name: 'web_fetch', input: { url: REMOTE } },
    ];
    const holding = (blocks) => ({
      system: blocks,
      messages: [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: blocks }, ...blocks] }],
    });
    const clearing = { type: 'clear_thinking_20251015', keep: 'all' };
    const request = {
      ...holding([inline, ...remote]),
      ...{ mcp_servers: [{ url: REMOTE }], container: 'c', speed: 'fast', service_tier: 'auto' },
      tools: [...own, ...hosted.map((type) => ({ type }))],
      context_management: { edits: [clearing, { type: 'compact_20260112' }] },
    };
    expect(sent(messages, request)).toEqual({
      ...holding([inline, ...remote.map(() => ({ type: 'text', text: LEFT_OUT }))]),
      tools: own,
      context_management: { edits: [clearing] },
    });
  });

  test.each([
    [9_000, { type: 'enabled', budget_tokens: 8_000 }],
    [2_000, { type: 'enabled', budget_tokens: 1_999 }],
    [1_024, undefined],
  ])('has its thinking fitted under a cap of %i', (tokens, thinking) => {
    const request = { max_tokens: 32_000, thinking: { type: 'enabled', budget_tokens: 8_000 } };
    expect(messages.capped(request, { tokens })).toEqual({ max_tokens: tokens, thinking });
  });
});

test('no shape of request or reply makes an API throw', () => {
  const key = fc.constantFrom(
    ...'type role input messages tools content output source image_url file choices delta usage response item'.split(
      ' ',
    ),
  );
  const word = fc.constantFrom(
    ...'message namespace tool_result image image_url content_block_delta message_delta response.completed'.split(' '),
  );
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(key, tie('value'), { maxKeys: 5 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(word, fc.integer(), fc.constant(null)),
      tie('object'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  const survives = (api, json) => {
    const reader = api.reader(json);
    reader.event(json);
    reader.whole(json);
    reader.reply();
    expect(Object.values(api.capped(api.confine(json), { tokens: 777, chatField: 'max_tokens' }))).toContain(777);
  };
  fc.assert(fc.property(fc.constantFrom(responses, chat, messages), object, survives), { seed: 1, numRuns: 500 });
});
