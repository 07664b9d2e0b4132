import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { messageOf } from '../../../core/errors.ts';
import type { Message } from '../../../core/ports/model.ts';
import { chatExchange } from './chat-exchange.ts';
import { responsesExchange } from './responses-exchange.ts';
import type { Answer, Exchange, Prompt } from './wire.ts';

export interface ScriptRequest extends Prompt {
  apiKey: string | null;
}

interface ScriptAnswer {
  text?: string;
  /** Arguments given as a string are sent as they are, JSON or not. */
  calls?: { name: string; arguments: object | string }[];
  /** Defaults to a token for every four characters. */
  usage?: { input: number; output: number; cached?: number };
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

const EXCHANGES: Record<string, (body: unknown) => Exchange> = {
  'POST /v1/chat/completions': chatExchange,
  'POST /v1/responses': responsesExchange,
};

/** Serves `script` on loopback as an OpenAI-compatible provider. `url` is the base URL, ending in `/v1`. */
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
  const apiKey = request.headers.authorization?.replace(/^Bearer /, '') ?? null;
  const reply = await script({ ...exchange.prompt, apiKey });
  if ('status' in reply) return fail(response, reply);

  const answer = toAnswer(exchange.prompt, reply);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of exchange.stream(answer)) response.write(event);
  response.end();
}

async function readExchange(request: IncomingMessage): Promise<Exchange | ScriptFailure> {
  const route = `${request.method} ${request.url}`;
  const read = EXCHANGES[route];
  if (!read) return { status: 404, message: `There is no route ${route}.` };
  try {
    const exchange = read(await json(request));
    checkCallsAreAnswered(exchange.prompt.messages);
    return exchange;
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
    name: call.name,
    arguments: typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments),
  }));
  return {
    text,
    calls: toolCalls,
    truncated,
    usage: {
      inputTokens: usage?.input ?? countTokens([prompt.system, ...prompt.messages.flatMap(textsOf)]),
      cachedTokens: usage?.cached ?? 0,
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

function fail(response: ServerResponse, { status, message, code }: ScriptFailure): void {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { message, type, param: null, code: code ?? null } }));
}
