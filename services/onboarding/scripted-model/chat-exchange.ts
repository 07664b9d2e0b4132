import { randomUUID } from 'node:crypto';
import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Message } from '../../../core/ports/model.ts';
import { type Answer, content, type Exchange, pieces } from './wire.ts';

const toolCall = z.object({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  function: z.object({ name: z.string().min(1), arguments: z.string() }),
});

const chatMessage = z.discriminatedUnion('role', [
  z.object({ role: z.enum(['system', 'developer']), content }),
  z.object({ role: z.literal('user'), content }),
  z
    .object({
      role: z.literal('assistant'),
      content: content.nullish(),
      tool_calls: z.array(toolCall).min(1).optional(),
    })
    .refine((message) => message.content || message.tool_calls, 'An assistant message needs content or tool_calls'),
  z.object({ role: z.literal('tool'), tool_call_id: z.string(), content }),
]);

const chatRequest = z.object({
  model: z.string(),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
  messages: z.array(chatMessage).min(1),
  tools: z
    .array(z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) }))
    .min(1)
    .optional(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
});

/** Reads the body of `POST /v1/chat/completions`. Throws a `ZodError` when it is malformed. */
export function chatExchange(body: unknown): Exchange {
  const request = chatRequest.parse(body);
  return {
    prompt: {
      model: request.model,
      system: request.messages
        .filter(({ role }) => role === 'system' || role === 'developer')
        .map((message) => message.content)
        .join('\n'),
      messages: request.messages.flatMap(toMessages),
      tools: request.tools?.map((tool) => tool.function.name) ?? [],
      maxOutputTokens: request.max_completion_tokens ?? request.max_tokens ?? null,
    },
    *stream(answer) {
      for (const chunk of chunks(request.model, answer)) {
        if (!chunk.usage || request.stream_options?.include_usage) yield `data: ${JSON.stringify(chunk)}\n\n`;
      }
      yield 'data: [DONE]\n\n';
    },
    whole(answer) {
      const calls = answer.calls.map(({ id, name, arguments: json }) => ({
        id,
        type: 'function',
        function: { name, arguments: json },
      }));
      const message = { role: 'assistant', content: answer.text, ...(calls.length > 0 && { tool_calls: calls }) };
      const choices = [{ index: 0, message, finish_reason: finishReason(answer) }];
      return { ...[...chunks(request.model, answer)].at(-1), object: 'chat.completion', choices };
    },
  };
}

function toMessages(message: z.infer<typeof chatMessage>): Message[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', text: message.content }];
    case 'assistant': {
      const toolCalls = (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function }));
      return [{ role: 'assistant', text: message.content ?? '', toolCalls }];
    }
    case 'tool':
      return [{ role: 'tool', callId: message.tool_call_id, output: message.content }];
    default:
      return [];
  }
}

function finishReason({ calls, truncated }: Answer) {
  if (truncated) return 'length';
  return calls.length > 0 ? 'tool_calls' : 'stop';
}

function* chunks(model: string, answer: Answer): Generator<ChatCompletionChunk> {
  const { text, calls, usage } = answer;
  const envelope = {
    id: `chatcmpl-${randomUUID()}`,
    object: 'chat.completion.chunk',
    created: Math.floor(Date.now() / 1000),
    model,
  } as const;
  const chunk = (
    delta: ChatCompletionChunk.Choice.Delta,
    finish: ChatCompletionChunk.Choice['finish_reason'] = null,
  ): ChatCompletionChunk => ({ ...envelope, choices: [{ index: 0, delta, finish_reason: finish }] });

  yield chunk({ role: 'assistant', content: '' });
  for (const piece of pieces(text)) yield chunk({ content: piece });
  for (const [index, call] of calls.entries()) {
    yield chunk({
      tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.name, arguments: '' } }],
    });
    for (const piece of pieces(call.arguments))
      yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  yield chunk({}, finishReason(answer));
  yield {
    ...envelope,
    choices: [],
    usage: {
      prompt_tokens: usage.inputTokens,
      prompt_tokens_details: { cached_tokens: usage.cachedTokens },
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
}
