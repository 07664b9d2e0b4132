import type { ModelReply, ToolCall } from '../../../core/ports/model.ts';
import { type Api, LEFT_OUT, openAiError, type ReplyReader } from './api.ts';
import {
  confineContent,
  countIn,
  isInline,
  isInlineFile,
  type Json,
  lowerOf,
  objectIn,
  objectsIn,
  pick,
  textIn,
} from './json.ts';
import { asImage } from './size.ts';

const FIELDS = `model instructions stream stream_options max_output_tokens reasoning text temperature top_p top_logprobs
  truncation include parallel_tool_calls prompt_cache_key prompt_cache_options prompt_cache_retention`;
const TOOL_FIELDS = 'type name description parameters strict format output_schema defer_loading execution environment';
const CLIENT_TOOLS = ['function', 'custom', 'local_shell', 'apply_patch'];
const CALLS = [
  'function_call',
  'custom_tool_call',
  'local_shell_call',
  'shell_call',
  'apply_patch_call',
  'tool_search_call',
];
/** Items that hold nothing for the provider to fetch or run. */
const PLAIN_ITEMS = [
  ...CALLS,
  'reasoning',
  'compaction',
  'configuration_update',
  'local_shell_call_output',
  'shell_call_output',
  'apply_patch_call_output',
];

/** OpenAI's Responses. */
export const responses: Api = {
  path: '/responses',
  headers: ['openai-beta', 'originator', 'session-id', 'session_id'],
  confine: (request) => ({
    ...pick(request, FIELDS),
    input: typeof request.input === 'string' ? request.input : objectsIn(request.input).flatMap(confineItem),
    ...('tools' in request && { tools: confineTools(request.tools) }),
    tool_choice: confineChoice(request.tool_choice),
    store: false,
  }),
  capped: (request, cap) => ({ ...request, max_output_tokens: lowerOf(request.max_output_tokens, cap.tokens) }),
  reader,
  errorBody: openAiError,
  errorEvent(status, message) {
    const error = { code: status < 500 ? 'invalid_prompt' : 'server_error', message };
    return { event: 'response.failed', data: { type: 'response.failed', response: { status: 'failed', error } } };
  },
};

function confineTools(tools: unknown): Json[] {
  return objectsIn(tools).flatMap((tool) => {
    if (tool.type === 'namespace') {
      const inner = confineTools(tool.tools);
      return inner.length === 0 ? [] : [{ ...pick(tool, 'type name description'), tools: inner }];
    }
    const runsInSandbox =
      CLIENT_TOOLS.includes(textIn(tool.type)) ||
      (tool.type === 'shell' && objectIn(tool.environment).type === 'local') ||
      (tool.type === 'tool_search' && tool.execution === 'client');
    return runsInSandbox ? [pick(tool, TOOL_FIELDS)] : [];
  });
}

function confineChoice(choice: unknown): unknown {
  if (typeof choice === 'string') return choice;
  const named = objectIn(choice);
  if (named.type === 'allowed_tools') return { ...pick(named, 'type mode'), tools: confineTools(named.tools) };
  return [...CLIENT_TOOLS, 'shell'].includes(textIn(named.type)) ? pick(named, 'type name namespace') : undefined;
}

function confineItem(item: Json): Json[] {
  switch (item.type ?? ('role' in item ? 'message' : 'item_reference')) {
    case 'message':
    case 'agent_message':
      return [
        {
          ...pick(item, 'type id role author recipient status phase encrypted_content'),
          content: confineContent(item.content, confinePart),
        },
      ];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [
        { ...pick(item, 'type id call_id name namespace status'), output: confineContent(item.output, confinePart) },
      ];
    case 'additional_tools':
    case 'tool_search_output':
      return [{ ...pick(item, 'type id role call_id execution status'), tools: confineTools(item.tools) }];
    default: {
      const { environment: _mayNameAContainer, ...rest } = item;
      return PLAIN_ITEMS.includes(textIn(item.type)) ? [rest] : [];
    }
  }
}

function confinePart(part: Json): Json {
  const kept = (fields: string) => pick(part, `type prompt_cache_breakpoint ${fields}`);
  if (['input_text', 'output_text', 'refusal'].includes(textIn(part.type))) return kept('text annotations refusal');
  if (part.type === 'encrypted_content') return kept('encrypted_content');
  if (part.type === 'input_image' && isInline(part.image_url)) return asImage(kept('image_url detail'));
  if (part.type === 'input_file' && isInlineFile(part.file_data)) return kept('file_data filename detail');
  return { type: 'input_text', text: LEFT_OUT };
}

function reader(): ReplyReader {
  /** Some servers leave the items out of their last event. */
  const items: Json[] = [];
  let ended: Json | undefined;
  return {
    event(event) {
      if (event.type === 'error') return { error: event.error ?? event };
      if (event.type === 'response.failed') return { error: objectIn(event.response).error };
      if (event.type === 'response.output_item.done') items.push(objectIn(event.item));
      if (event.type !== 'response.completed' && event.type !== 'response.incomplete') return 'pass';
      ended = objectIn(event.response);
      return 'last';
    },
    whole(body) {
      if (Array.isArray(body.output)) ended = body;
    },
    reply: () => (ended ? toReply(ended, items.length > 0 ? items : objectsIn(ended.output)) : null),
  };
}

function toReply(response: Json, items: Json[]): ModelReply {
  const parts = items.filter((item) => item.type === 'message').flatMap((item) => objectsIn(item.content));
  const usage = objectIn(response.usage);
  const details = objectIn(usage.input_tokens_details);
  return {
    message: {
      role: 'assistant',
      text: parts.map((part) => textIn(part.text ?? part.refusal)).join(''),
      toolCalls: items.filter((item) => CALLS.includes(textIn(item.type))).map(toCall),
    },
    truncated: response.status === 'incomplete',
    usage: {
      inputTokens: countIn(usage.input_tokens),
      cachedTokens: countIn(details.cached_tokens),
      cacheWriteTokens: countIn(details.cache_write_tokens),
      outputTokens: countIn(usage.output_tokens),
    },
  };
}

function toCall(item: Json): ToolCall {
  const input = item.arguments ?? item.input ?? item.action ?? item.operation ?? {};
  return {
    id: textIn(item.call_id ?? item.id),
    name: [item.namespace, item.name ?? textIn(item.type).replace(/_call$/, '')].filter(Boolean).join('.'),
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  };
}
