import { z } from 'zod';
import type { Message } from '../../../core/ports/model.ts';
import { events } from './responses-events.ts';
import { content, type Exchange, namedEvent } from './wire.ts';

const named = z.object({ type: z.enum(['function', 'custom']), name: z.string() });
const toolNames = z
  .array(
    z.union([
      named.transform(({ name }) => [name]),
      z
        .object({ type: z.literal('namespace'), name: z.string(), tools: z.array(named) })
        .transform(({ name, tools }) => tools.map((tool) => `${name}.${tool.name}`)),
      z.object({ type: z.string().regex(/^(?!function$|custom$)/) }).transform(({ type }) => [type]),
    ]),
  )
  .transform((names) => names.flat());

const callFields = { call_id: z.string().min(1).max(64), name: z.string().min(1) };

const inputItem = z.union([
  z.object({
    type: z.literal('message').default('message'),
    role: z.enum(['system', 'developer', 'user', 'assistant']),
    content,
  }),
  z.object({ type: z.literal('function_call'), ...callFields, arguments: z.string() }),
  z
    .object({ type: z.literal('custom_tool_call'), ...callFields, input: z.string() })
    .transform((call) => ({ ...call, type: 'function_call' as const, arguments: call.input })),
  z.object({ type: z.enum(['function_call_output', 'custom_tool_call_output']), call_id: z.string(), output: content }),
  z.object({ type: z.enum(['additional_tools', 'tool_search_output']), tools: toolNames }),
  z.object({ type: z.enum(['reasoning', 'tool_search_call']) }),
]);
type InputItem = z.infer<typeof inputItem>;

const responsesRequest = z.object({
  model: z.string(),
  instructions: z.string().nullish(),
  input: z.union([
    z.string().transform((text): InputItem[] => [{ type: 'message', role: 'user', content: text }]),
    z.array(inputItem).min(1),
  ]),
  tools: toolNames.default([]),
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
      tools: [request, ...request.input].flatMap((holder) => ('tools' in holder ? holder.tools : [])),
      maxOutputTokens: request.max_output_tokens ?? null,
    },
    *stream(answer) {
      let sequence = 0;
      for (const event of events(request.model, answer)) {
        yield namedEvent({ ...event, sequence_number: sequence++ });
      }
    },
    whole: (answer) => [...events(request.model, answer)].findLast((event) => 'response' in event)?.response ?? {},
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
    } else if ('output' in item) {
      messages.push({ role: 'tool', callId: item.call_id, output: item.output });
    } else if (item.type === 'message' && item.role === 'user') {
      messages.push({ role: 'user', text: item.content });
    } else if (item.type === 'message' && item.role === 'assistant') {
      messages.push({ role: 'assistant', text: item.content, toolCalls: [] });
    }
  }
  return messages;
}
