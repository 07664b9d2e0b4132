import OpenAI from 'openai';
import { z } from 'zod';
import { Misconfiguration } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { ModelSettings } from '../../core/settings.ts';
import { fetchFor, LONGEST_TIMER_MS } from './silence.ts';

const errorBody = z.object({ error: z.union([z.looseObject({}), z.string().min(1)]) });

export function isOpenAi(settings: ModelSettings): boolean {
  return /(^|\.)api\.openai\.com$/.test(new URL(settings.baseUrl).hostname);
}

/** An SDK client that never retries or times out, and whose errors always hold what the provider said. */
export async function createClient(settings: ModelSettings, apiKey: string | null): Promise<OpenAI> {
  // Left to `fetch`, this would be an error that quotes the key.
  if (apiKey && /[^\x20-\x7e]/.test(apiKey)) {
    throw new Misconfiguration(
      `The key for ${settings.name} holds a line break or another character that HTTP cannot carry.`,
      `Copy the key into ${settings.apiKey?.ref ?? '`api_key`'} again.`,
    );
  }
  // The SDK adds headers from OPENAI_* variables, with no way to turn them all off. They are for OpenAI alone.
  const ownHeaders = {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': 'drover',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  const send = await fetchFor(settings);
  return new OpenAI({
    baseURL: settings.baseUrl,
    apiKey: apiKey || 'none',
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: 'off',
    fetch: async (url, init) =>
      exposeErrors(await send(url, isOpenAi(settings) ? init : { ...init, headers: ownHeaders })),
  });
}

/**
 * The SDK discards an error body that has no `error` key, and reads a 200 that is not a stream as an empty stream.
 * This rewrites both into forms that it reports.
 */
async function exposeErrors(response: Response): Promise<Response> {
  const type = /^(application\/json|text\/html)\b/.exec(response.headers.get('content-type') ?? '')?.[0];
  if (response.ok && !type) return response;

  const text = await response.text();
  const body = parseJson(text);
  const reported = errorBody.safeParse(Array.isArray(body) ? body[0] : body).data?.error;
  const init = { status: response.status, headers: response.headers };
  if (!response.ok) return new Response(JSON.stringify({ error: reported ?? body ?? text }), init);
  const error = reported ?? { code: 'not_a_stream', message: `The reply was ${type}, not a stream of events.` };
  return new Response(`data: ${JSON.stringify({ error })}\n\n`, init);
}
