import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseFunctionToolCall,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses';
import type { AssistantMessage, Message, UserMessage } from '../../core/ports/model.ts';
import { streamError } from './problem.ts';
import { toUsage, type WireCall, type WireReply } from './wire-api.ts';

/** The API rejects a lower cap. */
const LEAST_OUTPUT_TOKENS = 16;

/** A reply's items in order. A call's arguments are left out, since the message holds them already. */
type Replay = (ResponseReasoningItem | ResponseOutputMessage | Pick<ResponseFunctionToolCall, 'type' | 'id'>)[];

/** The Responses API, used with no state on the provider's side. */
export async function callResponses(call: WireCall): Promise<WireReply | null> {
  const streamed: ResponseOutputItem[] = [];
  for await (const event of await call.client.responses.create(toBody(call), { signal: call.signal })) {
    call.onProgress();
    switch (event.type) {
      case 'response.output_item.done':
        streamed.push(event.item);
        break;
      case 'response.completed':
      case 'response.incomplete':
        // Some servers do not repeat the items in the last event.
        return toReply(event.response, event.response.output?.length ? event.response.output : streamed);
      case 'response.failed':
        throw streamError(event.response.error ?? { code: null, message: 'The response failed.' });
      case 'error':
        throw streamError({ code: event.code, message: event.message });
    }
  }
  return null;
}

function toBody({ model, dialect, request }: WireCall): ResponseCreateParamsStreaming {
  return {
    model,
    instructions: request.system,
    input: request.messages.flatMap(toItems),
    // Strict mode is the default here, and it forbids optional arguments.
    tools: request.tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
    max_output_tokens: Math.max(request.maxOutputTokens, LEAST_OUTPUT_TOKENS),
    stream: true,
    store: false,
    ...(dialect.takesInclude && { include: ['reasoning.encrypted_content'] }),
    ...(dialect.takesCacheKey && { prompt_cache_key: request.cacheKey.slice(-64) }),
  };
}

function toItems(message: Message): ResponseInputItem[] {
  switch (message.role) {
    case 'user':
      return [toUserItem(message)];
    case 'tool':
      return [{ type: 'function_call_output', call_id: message.callId, output: message.output }];
    case 'assistant':
      return toAssistantItems(message);
  }
}

function toUserItem({ text, images = [] }: UserMessage): ResponseInputItem {
  const parts = images.map((url) => ({ type: 'input_image' as const, image_url: url, detail: 'auto' as const }));
  return { role: 'user', content: parts.length > 0 ? [{ type: 'input_text', text }, ...parts] : text };
}

function toAssistantItems({ text, toolCalls, replay }: AssistantMessage): ResponseInputItem[] {
  const calls = toolCalls.map(
    ({ id, ...call }): ResponseFunctionToolCall => ({ type: 'function_call', call_id: id, ...call }),
  );
  const items = replay as Replay | null | undefined;
  if (items?.filter((item) => item.type === 'function_call').length !== calls.length) {
    // These items have no ids, so the provider does not look for the reasoning that led to them.
    return text ? [{ role: 'assistant', content: text }, ...calls] : calls;
  }
  return items.flatMap((item): ResponseInputItem[] =>
    item.type === 'function_call' ? calls.splice(0, 1).map((call) => ({ ...call, id: item.id })) : [item],
  );
}

function toReply({ status, incomplete_details, usage }: Response, output: ResponseOutputItem[]): WireReply {
  if (incomplete_details?.reason === 'content_filter') {
    throw streamError({ code: 'content_filter', message: 'The reply ended with "content_filter".' });
  }
  const truncated = status === 'incomplete';
  return {
    text: output
      .filter((item) => item.type === 'message')
      .map((item) => item.content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''))
      .join('\n\n'),
    toolCalls: output
      .filter((item) => item.type === 'function_call')
      .map((item) => ({ id: item.call_id, name: item.name, arguments: item.arguments })),
    replay: truncated ? null : toReplay(output),
    truncated,
    usage: toUsage({
      input: usage?.input_tokens,
      cached: usage?.input_tokens_details?.cached_tokens,
      cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
      output: usage?.output_tokens,
      total: usage?.total_tokens,
    }),
  };
}

/** Null when the provider would reject the items: reasoning that leads to nothing, or that is only an id to look up. */
function toReplay(output: ResponseOutputItem[]): Replay | null {
  const isOnlyAnId = (item: ResponseOutputItem) =>
    item.type === 'reasoning' && !item.encrypted_content && !item.content?.length;
  if (output.at(-1)?.type === 'reasoning' || output.some(isOnlyAnId)) return null;
  return output.flatMap((item): Replay => {
    if (item.type === 'function_call') return [{ type: item.type, id: item.id }];
    return item.type === 'reasoning' || item.type === 'message' ? [item] : [];
  });
}
