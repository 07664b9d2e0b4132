import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { messageOf } from '../../../core/errors.ts';
import type { Message } from '../../../core/ports/model.ts';
import type { ModelSettings } from '../../../core/settings.ts';
import { chatExchange } from './chat-exchange.ts';
import { messagesExchange } from './messages-exchange.ts';
import { responsesExchange } from './responses-exchange.ts';
import { type Answer, type Call, type Exchange, imagesIn, type Prompt } from './wire.ts';

export interface ScriptRequest extends Prompt {
  api: ModelSettings['api'];
  apiKey: string | null;
  /** The URL of each image in the conversation, such as `data:image/png;base64,…`. */
  images: string[];
  headers: IncomingHttpHeaders;
  /** As it was sent. */
  body: Record<string, unknown>;
}

interface ScriptAnswer {
  text?: string;
  /** Arguments given as a string are sent as they are, JSON or not. */
  calls?: (Omit<Call, 'id' | 'arguments'> & { arguments: object | string })[];
  /** Defaults to a token for every four characters. */
  usage?: { input: number; output: number; cached?: number; cacheWrite?: number };
  truncated?: boolean;
}

interface ScriptFailure {
  status: number;
  message: string;
  code?: string;
}

export type ScriptReply = ScriptAnswer | ScriptFailure;

/** A script that throws makes the server answer 500 with the error's message. */
export type Script = (request: ScriptRequest) => ScriptReply | Promise<ScriptReply>;

const ROUTES: Record<string, { api: ModelSettings['api']; read(body: unknown): Exchange }> = {
  'POST /v1/chat/completions': { api: 'chat', read: chatExchange },
  'POST /v1/responses': { api: 'responses', read: responsesExchange },
  'POST /v1/messages': { api: 'messages', read: messagesExchange },
};

/** Serves `script` on loopback as a provider of all three APIs. `url` is the base URL, ending in `/v1`. */
export async function serveScriptedModel(script: Script): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((request, response) => {
    respond(script, request, response).catch((error) => fail(response, { status: 500, message: messageOf(error) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function respond(script: Script, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const exchange = await readExchange(request);
  if ('status' in exchange) return fail(response, exchange);
  const { api, body, prompt } = exchange;
  const { headers, headersDistinct } = request;
  const apiKey = headers.authorization?.replace(/^Bearer /, '') ?? headersDistinct['x-api-key']?.[0] ?? null;
  const reply = await script({ ...prompt, api, apiKey, images: imagesIn(body), headers, body });
  if ('status' in reply) return fail(response, reply);

  const answer = toAnswer(prompt, reply);
  if (!body.stream) return sendJson(response, 200, exchange.whole(answer));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of exchange.stream(answer)) response.write(event);
  response.end();
}

async function readExchange(
  request: IncomingMessage,
): Promise<(Exchange & Pick<ScriptRequest, 'api' | 'body'>) | ScriptFailure> {
  const route = `${request.method} ${request.url?.split('?')[0]}`;
  const served = ROUTES[route];
  if (!served) return { status: 404, message: `There is no route ${route}.` };
  try {
    const body = z.looseObject({}).parse(await json(request));
    const exchange = served.read(body);
    checkCallsAreAnswered(exchange.prompt.messages);
    return { ...exchange, api: served.api, body };
  } catch (error) {
    return { status: 400, message: error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error) };
  }
}

/** Providers demand that each tool call has exactly one result before the conversation goes on. */
function checkCallsAreAnswered(messages: Message[]): void {
  const open = new Set<string>();
  const expectNoneOpen = () => {
    if (open.size > 0) throw new Error(`No result follows the tool call ${[...open].join(', ')}.`);
  };
  for (const message of messages) {
    if (message.role !== 'tool') expectNoneOpen();
    else if (!open.delete(message.callId)) throw new Error(`No tool call awaits the result for ${message.callId}.`);
    for (const { id } of message.role === 'assistant' ? message.toolCalls : []) {
      if (open.has(id)) throw new Error(`Two tool calls have the id ${id}.`);
      open.add(id);
    }
  }
  expectNoneOpen();
}

function toAnswer(prompt: Prompt, { text = '', calls = [], usage, truncated = false }: ScriptAnswer): Answer {
  const toolCalls = calls.map((call) => ({
    id: `call_${randomBytes(12).toString('hex')}`,
    ...call,
    arguments: typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments),
  }));
  return {
    text,
    calls: toolCalls,
    truncated,
    usage: {
      inputTokens: usage?.input ?? countTokens([prompt.system, ...prompt.messages.flatMap(textsOf)]),
      cachedTokens: usage?.cached ?? 0,
      cacheWriteTokens: usage?.cacheWrite ?? 0,
      outputTokens: usage?.output ?? countTokens(textsOf({ role: 'assistant', text, toolCalls })),
    },
  };
}

function textsOf(message: Message): string[] {
  if (message.role === 'tool') return [message.output];
  if (message.role === 'user') return [message.text];
  return [message.text, ...message.toolCalls.flatMap((call) => [call.name, call.arguments])];
}

function countTokens(texts: string[]): number {
  return Math.ceil(texts.reduce((sum, text) => sum + text.length, 0) / 4);
}

/** The body is at once in OpenAI's shape and in Anthropic's. */
function fail(response: ServerResponse, { status, message, code }: ScriptFailure): void {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  sendJson(response, status, { type: 'error', error: { message, type, param: null, code: code ?? null } });
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
