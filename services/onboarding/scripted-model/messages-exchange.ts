import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Message } from '../../../core/ports/model.ts';
import { type Answer, content, type Exchange, namedEvent, part, pieces } from './wire.ts';

const block = z.union([
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string().min(1), input: z.looseObject({}) }),
  z.object({ type: z.literal('tool_result'), tool_use_id: z.string(), content: content.default('') }),
  part.transform((text) => ({ type: 'text' as const, text })),
  z.object({ type: z.enum(['thinking', 'redacted_thinking']) }),
]);

const turn = z.object({
  role: z.enum(['user', 'assistant', 'system']),
  content: z.preprocess((value) => (typeof value === 'string' ? [{ text: value }] : value), z.array(block)),
});

const messagesRequest = z
  .object({
    model: z.string(),
    max_tokens: z.int().min(1),
    system: content.default(''),
    messages: z.array(turn).min(1),
    tools: z.array(z.object({ name: z.string() })).default([]),
    thinking: z.object({ budget_tokens: z.int().min(1024).optional() }).optional(),
  })
  .refine(({ thinking, max_tokens }) => (thinking?.budget_tokens ?? 0) < max_tokens, 'Thinking must fit in max_tokens');

/** Reads the body of `POST /v1/messages`. Throws a `ZodError` when it is malformed. */
export function messagesExchange(body: unknown): Exchange {
  const { model, system, messages, tools, max_tokens } = messagesRequest.parse(body);
  return {
    prompt: {
      model,
      system,
      messages: messages.flatMap(toMessages),
      tools: tools.map((tool) => tool.name),
      maxOutputTokens: max_tokens,
    },
    stream: (answer) => [...events(model, answer)].map(namedEvent),
    whole: (answer) => ({
      ...messageOf(model, answer),
      content: [
        ...(answer.text ? [{ type: 'text', text: answer.text }] : []),
        ...answer.calls.map(({ id, name, arguments: json }) => ({
          type: 'tool_use',
          id,
          name,
          input: JSON.parse(json),
        })),
      ],
    }),
  };
}

/** A system message within the conversation is shown as the user's. */
function toMessages({ role, content: blocks }: z.infer<typeof turn>): Message[] {
  const texts = blocks.filter((each) => each.type === 'text').map((each) => each.text);
  if (role === 'assistant') {
    const toolCalls = blocks
      .filter((each) => each.type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) }));
    return [{ role, text: texts.join(''), toolCalls }];
  }
  const results = blocks
    .filter((each) => each.type === 'tool_result')
    .map((result): Message => ({ role: 'tool', callId: result.tool_use_id, output: result.content }));
  return texts.length === 0 ? results : [...results, { role: 'user', text: texts.join('\n') }];
}

function messageOf(model: string, { calls, usage, truncated }: Answer) {
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = usage;
  const naturalEnd = calls.length > 0 ? 'tool_use' : 'end_turn';
  return {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: truncated ? 'max_tokens' : naturalEnd,
    stop_sequence: null,
    usage: {
      input_tokens: inputTokens - cachedTokens - cacheWriteTokens,
      cache_read_input_tokens: cachedTokens,
      cache_creation_input_tokens: cacheWriteTokens,
      output_tokens: outputTokens,
    },
  };
}

function* events(model: string, answer: Answer): Generator<{ type: string; [field: string]: unknown }> {
  const { stop_reason, usage, ...message } = messageOf(model, answer);
  yield { type: 'message_start', message: { ...message, stop_reason: null, usage: { ...usage, output_tokens: 1 } } };
  const text = {
    start: { type: 'text', text: '' },
    deltas: pieces(answer.text).map((text) => ({ type: 'text_delta', text })),
  };
  const calls = answer.calls.map(({ id, name, arguments: json }) => ({
    start: { type: 'tool_use', id, name, input: {} },
    deltas: pieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  }));
  for (const [index, { start, deltas }] of (answer.text ? [text, ...calls] : calls).entries()) {
    yield { type: 'content_block_start', index, content_block: start };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  yield {
    type: 'message_delta',
    delta: { stop_reason, stop_sequence: null },
    usage: { output_tokens: usage.output_tokens },
  };
  yield { type: 'message_stop' };
}
