import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openModel } from '../../../adapters/models/openai-model.ts';
import { serveScriptedModel } from '../../../services/onboarding/scripted-model/server.ts';

export const KEY = 'sk-marker-0123456789';
export const PRICE = { input: 1, cached: 0.5, output: 2 };

export function modelSettings(overrides) {
  return {
    name: 'some-model',
    apiKey: { ref: '$MODEL_KEY' },
    api: 'chat',
    contextWindow: 1000,
    price: PRICE,
    ...overrides,
  };
}

export const user = (text) => ({ role: 'user', text });
export const result = (callId, output = 'ok') => ({ role: 'tool', callId, output });
export const calling = (...ids) => ({
  role: 'assistant',
  text: '',
  toolCalls: ids.map((id) => ({ id, name: 'bash', arguments: '{}' })),
});

/** A function that makes one call, with whatever parts of the request a test cares about. */
export async function caller(settings, key = KEY) {
  const model = await openModel(modelSettings(settings), key);
  const tools = [{ name: 'bash', description: 'Runs a command.', parameters: { type: 'object' } }];
  const defaults = {
    system: 'Be brief.',
    messages: [user('Hello')],
    tools,
    maxOutputTokens: 32_000,
    cacheKey: 'ENG-1',
  };
  return (request = {}, signal = new AbortController().signal) => model.complete({ ...defaults, ...request }, signal);
}

export async function scriptedProvider(api, script) {
  const requests = [];
  const { url, close } = await serveScriptedModel((request) => {
    requests.push(request);
    return script(request);
  });
  onTestFinished(close);
  return { url, requests, complete: await caller({ api, baseUrl: url }) };
}

/** A server that answers with whatever bytes `handle(response, body)` writes. */
export async function rawProvider(settings, handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ body, headers: request.headers });
    handle(response, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { url, requests, complete: await caller({ ...settings, baseUrl: url }) };
}

/** Writes events and leaves the stream open. `onWritten` is called once they have left. */
export function send(response, events, onWritten) {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''), onWritten);
  return response;
}

export const streaming =
  (...events) =>
  (response) =>
    send(response, events).end();

export function answering(status, body, headers = {}) {
  return (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
export const completed = (...output) => ({ type: 'response.completed', response: { status: 'completed', output } });

/** For each API, the first event of a reply and one that ends it. */
export const OPENING = { chat: chunk({ content: 'Hel' }), responses: { type: 'response.created', response: {} } };
export const ENDING = { chat: chunk({}, 'stop'), responses: completed() };

export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('The call succeeded.')),
    (error) => error,
  );
}
