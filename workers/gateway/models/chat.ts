import type { ToolCall } from '../../../core/ports/model.ts';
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
  withTools,
} from './json.ts';
import { asImage } from './size.ts';

const FIELDS = `model stream max_tokens max_completion_tokens tool_choice parallel_tool_calls response_format stop seed
  temperature top_p top_k min_p frequency_penalty presence_penalty repetition_penalty logit_bias logprobs top_logprobs
  reasoning reasoning_effort thinking enable_thinking verbosity prompt_cache_key`;
const MESSAGE_FIELDS = `role name tool_calls tool_call_id refusal cache_control reasoning reasoning_content
  reasoning_details extra_content`;

/** OpenAI's Chat Completions, and its many imitations. */
export const chat: Api = {
  path: '/chat/completions',
  headers: [],
  confine(request) {
    const tools = objectsIn(request.tools)
      .filter((tool) => tool.type === 'function' || tool.type === 'custom')
      .map((tool) => pick(tool, 'type function custom cache_control'));
    const messages = objectsIn(request.messages).map((message) => ({
      ...pick(message, MESSAGE_FIELDS),
      content: confineContent(message.content, confinePart),
    }));
    const usage = request.stream ? { stream_options: { include_usage: true } } : {};
    return withTools({ ...pick(request, FIELDS), messages, ...usage }, tools);
  },
  // A server ignores the name that it does not know, so the agent is not left to choose it.
  capped: ({ max_tokens, max_completion_tokens, ...request }, cap) => ({
    ...request,
    [cap.chatField]: lowerOf(max_completion_tokens ?? max_tokens, cap.tokens),
  }),
  reader,
  errorBody: openAiError,
  errorEvent: (status, message) => ({ data: openAiError(status, message) }),
};

function confinePart(part: Json): Json {
  const [image, file] = [objectIn(part.image_url), objectIn(part.file)];
  const kept = pick(part, 'type cache_control');
  if (part.type === 'text' || part.type === 'refusal') return { ...kept, ...pick(part, 'text refusal') };
  if (part.type === 'image_url' && isInline(image.url))
    return asImage({ ...kept, image_url: pick(image, 'url detail') });
  if (part.type === 'file' && isInlineFile(file.file_data)) return { ...kept, file: pick(file, 'file_data filename') };
  return { type: 'text', text: LEFT_OUT };
}

function reader(request: Json): ReplyReader {
  const wantsUsage = objectIn(request.stream_options).include_usage === true;
  const calls = new Map<unknown, ToolCall>();
  let text = '';
  let finish: unknown;
  let usage: Json = {};

  function take(body: Json, field: 'delta' | 'message'): void {
    const [choice = {}] = objectsIn(body.choices);
    const message = objectIn(choice[field]);
    text += textIn(message.content ?? message.refusal);
    for (const piece of objectsIn(message.tool_calls)) {
      const [key, named] = [piece.index ?? piece.id, objectIn(piece.function ?? piece.custom)];
      const call = calls.get(key) ?? { id: textIn(piece.id), name: textIn(named.name), arguments: '' };
      calls.set(key, { ...call, arguments: call.arguments + textIn(named.arguments ?? named.input) });
    }
    finish ||= choice.finish_reason;
    usage = objectIn(body.usage ?? usage);
  }

  return {
    event(chunk) {
      if (chunk.error) return { error: chunk.error };
      take(chunk, 'delta');
      if (!wantsUsage && chunk.usage && objectsIn(chunk.choices).length === 0) return 'drop';
      return finish ? 'hold' : 'pass';
    },
    whole: (body) => take(body, 'message'),
    reply() {
      if (!finish) return null;
      const details = objectIn(usage.prompt_tokens_details);
      const inputTokens = countIn(usage.prompt_tokens);
      return {
        message: { role: 'assistant', text, toolCalls: [...calls.values()] },
        truncated: finish === 'length',
        usage: {
          inputTokens,
          cachedTokens: countIn(details.cached_tokens ?? usage.prompt_cache_hit_tokens),
          cacheWriteTokens: countIn(details.cache_write_tokens),
          // Some providers count reasoning in the total alone.
          outputTokens: Math.max(countIn(usage.completion_tokens), countIn(usage.total_tokens) - inputTokens),
        },
      };
    },
  };
}
