import { createServer } from 'node:http';
import { onTestFinished, vi } from 'vitest';
import { openProvider } from '../../../../adapters/models/provider.ts';
import { serveScriptedModel } from '../../../../services/onboarding/scripted-model/server.ts';
import { ModelProxy } from '../../../../workers/gateway/models/model-proxy.ts';
import { listen } from '../servers.ts';

export const KEY = 'sk-marker-0123456789';
export const GRANTED = 2_000;

export const APIS = {
  responses: { path: '/responses', body: { input: 'Hello' }, cap: 'max_output_tokens', end: 'response.completed' },
  chat: {
    path: '/chat/completions',
    body: { messages: [{ role: 'user', content: 'Hello' }] },
    cap: 'max_tokens',
    end: '"finish_reason":"',
  },
  messages: {
    path: '/messages',
    body: { messages: [{ role: 'user', content: 'Hello' }] },
    cap: 'max_tokens',
    end: 'message_delta',
  },
};

/** A provider that follows `script`, and the requests that it has had. */
export async function scripted(script = () => ({ text: 'Hi' })) {
  const requests = [];
  const { url, close } = await serveScriptedModel((request) => {
    requests.push(request);
    return script(request);
  });
  onTestFinished(close);
  return { url, requests };
}

/** A provider that answers as `listener` does. */
export async function handMade(listener) {
  const { port, sockets } = await listen(createServer(listener));
  return { url: `http://127.0.0.1:${port}/v1`, sockets };
}

/** A proxy with one model for each API, named after it, and a meter that notes what it is told. */
export function proxyTo({ url }, { meter = (perform) => perform(), ...settings } = {}) {
  const model = (api) => ({
    name: `${api}-model`,
    api,
    baseUrl: url,
    apiKey: { ref: '$KEY' },
    timeoutMs: null,
    ...settings,
  });
  const models = Object.fromEntries(Object.keys(APIS).map((api) => [api, model(api)]));
  const [replies, failures, estimates] = [[], [], []];
  const session = {
    spec: { models, agent: { model: 'chat' } },
    model: async (key) => ({ name: models[key].name, price: null, contextWindow: null }),
    meter: ({ inputTokens, perform }) =>
      meter(async () => {
        estimates.push(inputTokens);
        const noteFailure = (error) => Promise.reject(failures[failures.push(error) - 1]);
        replies.push(await perform(GRANTED, new AbortController().signal).catch(noteFailure));
        return null;
      }),
  };
  const [onEnd, onCall] = [vi.fn(), vi.fn()];
  const proxy = new ModelProxy({ session, provider: (each) => openProvider(each, KEY), onEnd, onCall });
  const post = (path, body, init = {}) =>
    proxy.handle(
      new Request(`http://127.0.0.1/models/v1${path}`, { method: 'POST', body: JSON.stringify(body), ...init }),
    );
  const call = (api, extra = {}, init = {}) =>
    post(APIS[api].path, { model: `${api}-model`, ...APIS[api].body, ...extra }, init);
  return { proxy, post, call, replies, failures, estimates, onEnd, onCall };
}
