import { randomUUID } from 'node:crypto';
import type {
  Response,
  ResponseCustomToolCall,
  ResponseFunctionToolCall,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseOutputText,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import { type Answer, type Call, pieces } from './wire.ts';

type Unnumbered<Event> = Event extends unknown ? Omit<Event, 'sequence_number'> : never;
type Events<Result> = Generator<Unnumbered<ResponseStreamEvent>, Result>;

export function* events(model: string, { text, calls, usage, truncated }: Answer): Events<void> {
  const started: Response = {
    id: `resp_${randomUUID()}`,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model,
    status: 'in_progress',
    output: [],
    // The SDK's type demands this, but providers leave it for the SDK to work out.
    output_text: '',
    error: null,
    incomplete_details: null,
    instructions: null,
    metadata: null,
    parallel_tool_calls: true,
    temperature: null,
    top_p: null,
    tool_choice: 'auto',
    tools: [],
  };
  yield { type: 'response.created', response: started };
  yield { type: 'response.in_progress', response: started };

  const output: ResponseOutputItem[] = [];
  if (text) output.push(yield* messageEvents(text, output.length));
  for (const call of calls) output.push(yield* (call.custom ? customCallEvents : callEvents)(call, output.length));

  const ended: Response = {
    ...started,
    output,
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cachedTokens, cache_write_tokens: usage.cacheWriteTokens ?? 0 },
      output_tokens: usage.outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
  yield truncated
    ? {
        type: 'response.incomplete',
        response: { ...ended, status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } },
      }
    : { type: 'response.completed', response: { ...ended, status: 'completed' } };
}

function* messageEvents(text: string, output_index: number): Events<ResponseOutputMessage> {
  const part: ResponseOutputText = { type: 'output_text', text, annotations: [] };
  const item: ResponseOutputMessage = {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    status: 'completed',
    content: [part],
  };
  const place = { item_id: item.id, output_index, content_index: 0 };
  yield { type: 'response.output_item.added', output_index, item: { ...item, status: 'in_progress', content: [] } };
  yield { type: 'response.content_part.added', ...place, part: { ...part, text: '' } };
  for (const delta of pieces(text)) yield { type: 'response.output_text.delta', ...place, delta, logprobs: [] };
  yield { type: 'response.output_text.done', ...place, text, logprobs: [] };
  yield { type: 'response.content_part.done', ...place, part };
  yield { type: 'response.output_item.done', output_index, item };
  return item;
}

function* callEvents(call: Call, output_index: number): Events<ResponseFunctionToolCall> {
  const place = { item_id: `fc_${randomUUID()}`, output_index };
  const item: ResponseFunctionToolCall = {
    id: place.item_id,
    type: 'function_call',
    status: 'completed',
    ...identity(call),
    arguments: call.arguments,
  };
  yield { type: 'response.output_item.added', output_index, item: { ...item, status: 'in_progress', arguments: '' } };
  for (const delta of pieces(call.arguments)) yield { type: 'response.function_call_arguments.delta', ...place, delta };
  yield { type: 'response.function_call_arguments.done', ...place, name: call.name, arguments: call.arguments };
  yield { type: 'response.output_item.done', output_index, item };
  return item;
}

function* customCallEvents(call: Call, output_index: number): Events<ResponseCustomToolCall> {
  const place = { item_id: `ctc_${randomUUID()}`, output_index };
  const item: ResponseCustomToolCall = {
    ...identity(call),
    id: place.item_id,
    type: 'custom_tool_call',
    input: call.arguments,
  };
  yield { type: 'response.output_item.added', output_index, item: { ...item, input: '' } };
  for (const delta of pieces(item.input)) yield { type: 'response.custom_tool_call_input.delta', ...place, delta };
  yield { type: 'response.custom_tool_call_input.done', ...place, input: item.input };
  yield { type: 'response.output_item.done', output_index, item };
  return item;
}

function identity({ id, name, namespace }: Call) {
  return { call_id: id, name, ...(namespace && { namespace }) };
}
