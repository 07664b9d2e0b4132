import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { AssistantMessage, Message, UserMessage } from '../../core/ports/model.ts';
import { ChatReply, chatReplay } from './chat-reply.ts';
import type { WireCall, WireReply } from './wire-api.ts';

/** The Chat Completions API. */
export async function callChat(call: WireCall): Promise<WireReply | null> {
  const reply = new ChatReply();
  for await (const chunk of await call.client.chat.completions.create(toBody(call), { signal: call.signal })) {
    call.onProgress();
    reply.add(chunk);
  }
  return reply.finished();
}

function toBody({ model, dialect, request }: WireCall): ChatCompletionCreateParamsStreaming {
  const messages: ChatCompletionMessageParam[] = request.system ? [{ role: 'system', content: request.system }] : [];
  for (const message of dialect.isMistral ? inTurns(request.messages) : request.messages) {
    if (dialect.isMistral && message.role === 'user' && messages.at(-1)?.role === 'tool') {
      messages.push({ role: 'assistant', content: 'I have the results.' });
    }
    messages.push(toChatMessage(message));
  }
  const sendsTools = request.tools.length > 0 || (dialect.isClaude && messages.some(({ role }) => role === 'tool'));
  return {
    model,
    messages,
    stream: true,
    [dialect.capName]: request.maxOutputTokens,
    ...(sendsTools && { tools: request.tools.map((tool) => ({ type: 'function', function: tool })) }),
    ...(dialect.takesStreamOptions && { stream_options: { include_usage: true } }),
    ...(dialect.takesCacheKey && { prompt_cache_key: request.cacheKey.slice(-64) }),
  };
}

/** Joins each run of user messages into one. */
function inTurns(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (last?.role === 'user' && message.role === 'user') {
      const images = [...(last.images ?? []), ...(message.images ?? [])];
      turns[turns.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}`, images };
    } else turns.push(message);
  }
  return turns;
}

function toChatMessage(message: Message): ChatCompletionMessageParam {
  switch (message.role) {
    case 'user':
      return toUserMessage(message);
    case 'tool':
      return { role: 'tool', tool_call_id: message.callId, content: message.output };
    case 'assistant':
      return toAssistantMessage(message);
  }
}

function toUserMessage({ text, images = [] }: UserMessage): ChatCompletionMessageParam {
  const parts = images.map((url) => ({ type: 'image_url' as const, image_url: { url } }));
  return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
}

function toAssistantMessage({ text, toolCalls, replay }: AssistantMessage): ChatCompletionMessageParam {
  const extras = chatReplay.safeParse(replay).data;
  const calls = toolCalls.map(({ id, ...call }, index) => ({
    ...extras?.calls[index],
    id,
    type: 'function' as const,
    function: call,
  }));
  return {
    ...extras?.message,
    role: 'assistant',
    content: text || null,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}
