import { createHash, randomUUID } from 'node:crypto';
import { z } from 'zod';
import { parseJsonObject } from '../../core/json.ts';
import type { AssistantMessage, Message, ModelRequest } from '../../core/ports/model.ts';
import type { ModelSettings } from '../../core/settings.ts';
import type { Dialect } from './dialect.ts';
import type { WireReply } from './wire-api.ts';

const storedReplay = z.object({ origin: z.string(), data: z.unknown().optional() });

/** A reply as the conversation keeps it: each call has an id of its own, and the replay says who can read it. */
export function toMessage(reply: WireReply, history: readonly Message[], settings: ModelSettings): AssistantMessage {
  const calls = history.flatMap((message) => (message.role === 'assistant' ? message.toolCalls : []));
  const taken = new Set(calls.map((call) => call.id));
  const toolCalls = reply.toolCalls.map((call) => {
    const id = call.id && !taken.has(call.id) ? call.id : portableId(randomUUID());
    taken.add(id);
    // Some models write nothing at all for a tool that takes no arguments.
    return { id, name: call.name, arguments: call.arguments || '{}' };
  });
  return { role: 'assistant', text: reply.text, toolCalls, replay: { origin: originOf(settings), data: reply.replay } };
}

/**
 * A request that this model's provider will take, whichever models wrote its history. A message always comes out the
 * same, which keeps the provider's prompt cache valid.
 */
export function toSendable(request: ModelRequest, settings: ModelSettings, dialect: Dialect): ModelRequest {
  const origin = originOf(settings);
  const acceptedId = dialect.isMistral ? /^[a-zA-Z0-9]{9}$/ : /^[\w-]{1,40}$/;
  const sentIds = new Map<string, string>();

  function sendable(message: Message): Message {
    if (message.role === 'user') return { ...message, text: wellFormed(message.text) };
    if (message.role === 'tool') {
      const callId = sentIds.get(message.callId) ?? message.callId;
      return { role: 'tool', callId, output: message.output.trim() ? wellFormed(message.output) : '(no output)' };
    }
    const stored = storedReplay.safeParse(message.replay).data;
    const isOwn = stored?.origin === origin;
    const toolCalls = message.toolCalls.map((call) => {
      const id = isOwn || acceptedId.test(call.id) ? call.id : portableId(call.id);
      sentIds.set(call.id, id);
      // Many servers parse past calls, and would reject the conversation for good over one malformed call.
      const isReadable = parseJsonObject(call.arguments) !== undefined;
      return { id, name: call.name || 'unnamed', arguments: isReadable ? wellFormed(call.arguments) : '{}' };
    });
    const replay = isOwn && dialect.takesReplay ? stored.data : undefined;
    return { role: 'assistant', text: message.text.trim() ? wellFormed(message.text) : '', toolCalls, replay };
  }

  return {
    ...request,
    system: wellFormed(request.system),
    messages: request.messages.filter(saysSomething).map(sendable),
    maxOutputTokens: Math.min(request.maxOutputTokens, dialect.maxOutputTokens),
  };
}

function originOf({ api, baseUrl, name }: ModelSettings): string {
  return `${api} ${new URL(baseUrl).host} ${name}`;
}

function saysSomething(message: Message): boolean {
  if (message.role === 'tool') return true;
  return message.text.trim() !== '' || (message.role === 'assistant' && message.toolCalls.length > 0);
}

/** Nine letters and digits: the one form of call id that every provider takes. */
function portableId(seed: string): string {
  return createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, 9);
}

/** Half a character, as cutting long output can leave, makes a request invalid JSON to many servers. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\ufffd');
}
