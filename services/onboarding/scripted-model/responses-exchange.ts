import { randomUUID } from 'node:crypto';
import type {
  Response,
  ResponseFunctionToolCall,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseOutputText,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { Message, ToolCall } from '../../../core/ports/model.ts';
import { type Answer, content, type Exchange, pieces } from './wire.ts';

const inputItem = z.union([
  z.object({
    type: z.literal('message').default('message'),
    role: z.enum(['system', 'developer', 'user', 'assistant']),
    content,
  }),
  z.object({
    type: z.literal('function_call'),
    call_id: z.string().min(1).max(64),
    name: z.string().min(1),
    arguments: z.string(),
  }),
  z.object({ type: z.literal('function_call_output'), call_id: z.string(), output: content }),
  z.object({ type: z.literal('reasoning') }),
]);
type InputItem = z.infer<typeof inputItem>;

const responsesRequest = z.object({
  model: z.string(),
  stream: z.literal(true),
  instructions: z.string().nullish(),
  input: z.union([
    z.string().transform((text): InputItem[] => [{ type: 'message', role: 'user', content: text }]),
    z.array(inputItem).min(1),
  ]),
  tools: z.array(z.object({ type: z.literal('function'), name: z.string() })).optional(),
  max_output_tokens: z.int().min(16).nullish(),
});

/** Reads the body of `POST /v1/responses`. Throws a `ZodError` when it is malformed. */
export function responsesExchange(body: unknown): Exchange {
  const request = responsesRequest.parse(body);
  const systemTexts = request.input.flatMap((item) =>
    item.type === 'message' && (item.role === 'system' || item.role === 'developer') ? [item.content] : [],
  );
  return {
    prompt: {
      model: request.model,
      system: [request.instructions, ...systemTexts].filter(Boolean).join('\n'),
      messages: toMessages(request.input),
      tools: request.tools?.map((tool) => tool.name) ?? [],
      maxOutputTokens: request.max_output_tokens ?? null,
    },
    *stream(answer) {
      let sequence = 0;
      for (const event of events(request.model, answer)) {
        yield `event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number: sequence++ })}\n\n`;
      }
    },
  };
}

function toMessages(items: InputItem[]): Message[] {
  const messages: Message[] = [];
  for (const item of items) {
    if (item.type === 'function_call') {
      const call = { id: item.call_id, name: item.name, arguments: item.arguments };
      const last = messages.at(-1);
      if (last?.role === 'assistant') last.toolCalls.push(call);
      else messages.push({ role: 'assistant', text: '', toolCalls: [call] });
    } else if (item.type === 'function_call_output') {
      messages.push({ role: 'tool', callId: item.call_id, output: item.output });
    } else if (item.type === 'message' && item.role === 'user') {
      messages.push({ role: 'user', text: item.content });
    } else if (item.type === 'message' && item.role === 'assistant') {
      messages.push({ role: 'assistant', text: item.content, toolCalls: [] });
    }
  }
  return messages;
}

type Unnumbered<Event> = Event extends unknown ? Omit<Event, 'sequence_number'> : never;
type Events<Result> = Generator<Unnumbered<ResponseStreamEvent>, Result>;

function* events(model: string, { text, calls, usage, truncated }: Answer): Events<void> {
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
  for (const call of calls) output.push(yield* callEvents(call, output.length));

  const ended: Response = {
    ...started,
    output,
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cachedTokens, cache_write_tokens: 0 },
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

function* callEvents(call: ToolCall, output_index: number): Events<ResponseFunctionToolCall> {
  const place = { item_id: `fc_${randomUUID()}`, output_index };
  const item: ResponseFunctionToolCall = {
    id: place.item_id,
    type: 'function_call',
    status: 'completed',
    call_id: call.id,
    name: call.name,
    arguments: call.arguments,
  };
  yield { type: 'response.output_item.added', output_index, item: { ...item, status: 'in_progress', arguments: '' } };
  for (const delta of pieces(call.arguments)) yield { type: 'response.function_call_arguments.delta', ...place, delta };
  yield { type: 'response.function_call_arguments.done', ...place, name: call.name, arguments: call.arguments };
  yield { type: 'response.output_item.done', output_index, item };
  return item;
}
