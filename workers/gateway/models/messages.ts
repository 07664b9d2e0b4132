import { type Api, LEFT_OUT, type ReplyReader } from './api.ts';
import { confineContent, countIn, type Json, lowerOf, objectIn, objectsIn, pick, textIn, withTools } from './json.ts';
import { asImage } from './size.ts';

const FIELDS = `model stream max_tokens tool_choice thinking output_config output_format temperature top_p top_k
  stop_sequences metadata cache_control`;
const TOOL_FIELDS = `type name description input_schema input_examples strict cache_control defer_loading
  eager_input_streaming max_characters display_width_px display_height_px display_number`;
const CLIENT_TOOL = /^(custom|(bash|text_editor|computer|memory)_\d+)$/;
/** Blocks that hold nothing for the provider to fetch or run. */
const PLAIN_BLOCKS = ['text', 'thinking', 'redacted_thinking', 'tool_use', 'tool_reference'];
const LEAST_THINKING_TOKENS = 1_024;

/** Anthropic's Messages. */
export const messages: Api = {
  path: '/messages',
  headers: ['anthropic-version', 'anthropic-beta'],
  confine(request) {
    const tools = objectsIn(request.tools)
      .filter((tool) => CLIENT_TOOL.test(textIn(tool.type ?? 'custom')))
      .map((tool) => pick(tool, TOOL_FIELDS));
    // Other edits, such as compaction, are model calls whose tokens the reply's usage leaves out.
    const edits = objectsIn(objectIn(request.context_management).edits).filter(({ type }) =>
      /^clear_/.test(textIn(type)),
    );
    const confined = {
      ...pick(request, FIELDS),
      system: confineContent(request.system, confineBlock),
      messages: objectsIn(request.messages).map(({ role, content }) => ({
        role,
        content: confineContent(content, confineBlock),
      })),
      ...(edits.length > 0 && { context_management: { edits } }),
    };
    return withTools(confined, tools);
  },
  capped(request, cap) {
    const max_tokens = lowerOf(request.max_tokens, cap.tokens);
    const thinking = objectIn(request.thinking);
    if (countIn(thinking.budget_tokens) < max_tokens) return { ...request, max_tokens };
    // The budget for thinking must be under the cap, and context edits may demand thinking.
    return max_tokens > LEAST_THINKING_TOKENS
      ? { ...request, max_tokens, thinking: { ...thinking, budget_tokens: max_tokens - 1 } }
      : { ...request, max_tokens, thinking: undefined, context_management: undefined };
  },
  reader,
  errorBody,
  errorEvent: (status, message) => ({ event: 'error', data: errorBody(status, message) }),
};

function errorBody(status: number, message: string): Json {
  const clientError = status === 404 ? 'not_found_error' : 'invalid_request_error';
  return { type: 'error', error: { type: status < 500 ? clientError : 'api_error', message } };
}

function confineBlock(block: Json): Json {
  if (PLAIN_BLOCKS.includes(textIn(block.type))) return block;
  if (block.type === 'tool_result') {
    return {
      ...pick(block, 'type tool_use_id is_error cache_control'),
      content: confineContent(block.content, confineBlock),
    };
  }
  const source = objectIn(block.source);
  const attachment = {
    ...pick(block, 'type title context citations cache_control'),
    source: pick(source, 'type media_type data'),
  };
  if (block.type === 'image' && source.type === 'base64') return asImage(attachment);
  if (block.type === 'document' && (source.type === 'base64' || source.type === 'text')) return attachment;
  return { type: 'text', text: LEFT_OUT };
}

function reader(): ReplyReader {
  const blocks = new Map<unknown, Json>();
  let usage: Json = {};
  let stopReason: unknown;
  /** Counts are running totals, and a later event may leave some of them null. */
  const count = (given: unknown) => {
    usage = { ...usage, ...Object.fromEntries(Object.entries(objectIn(given)).filter(([, value]) => countIn(value))) };
  };

  return {
    event(event) {
      const delta = objectIn(event.delta);
      switch (event.type) {
        case 'error':
          return { error: event.error };
        case 'message_start':
          count(objectIn(event.message).usage);
          return 'pass';
        case 'content_block_start':
          blocks.set(event.index, objectIn(event.content_block));
          return 'pass';
        case 'content_block_delta': {
          const block = blocks.get(event.index) ?? {};
          block.text = textIn(block.text) + textIn(delta.text ?? delta.partial_json);
          return 'pass';
        }
        case 'message_delta':
          count(event.usage);
          stopReason = delta.stop_reason;
          return 'hold';
        default:
          return event.type === 'message_stop' ? 'last' : 'pass';
      }
    },
    whole(body) {
      for (const [index, block] of objectsIn(body.content).entries()) blocks.set(index, block);
      count(body.usage);
      stopReason = body.stop_reason;
    },
    reply() {
      if (!stopReason) return null;
      const ofType = (type: string) => [...blocks.values()].filter((block) => block.type === type);
      const cachedTokens = countIn(usage.cache_read_input_tokens);
      const cacheWriteTokens = countIn(usage.cache_creation_input_tokens);
      return {
        message: {
          role: 'assistant',
          text: ofType('text')
            .map((block) => textIn(block.text))
            .join(''),
          toolCalls: ofType('tool_use').map(({ id, name, text, input }) => ({
            id: textIn(id),
            name: textIn(name),
            arguments: textIn(text) || JSON.stringify(input ?? {}),
          })),
        },
        truncated: stopReason === 'max_tokens' || stopReason === 'model_context_window_exceeded',
        usage: {
          inputTokens: countIn(usage.input_tokens) + cachedTokens + cacheWriteTokens,
          cachedTokens,
          cacheWriteTokens,
          outputTokens: countIn(usage.output_tokens),
        },
      };
    },
  };
}
