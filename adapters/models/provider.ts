import { APIConnectionError, APIError } from 'openai';
import { z } from 'zod';
import { Refusal } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { ModelProvider, WrittenCall } from '../../core/ports/model-provider.ts';
import type { ModelSettings } from '../../core/settings.ts';
import { redactor } from '../../support/redact.ts';
import { adjustmentFor, guessDialect } from './dialect.ts';
import { toFailure } from './failures.ts';
import { problemOf } from './problem.ts';
import { allowedSilenceMs, fetchFor } from './silence.ts';

const PATHS = { responses: '/responses', chat: '/chat/completions', messages: '/messages' };
/** The first, one for the cap's name and one for its size. */
const MOST_TRIES = 3;

const errorBody = z.looseObject({ error: z.unknown() });

/** Passes on calls that an agent wrote itself. Opening it makes no call. */
export function openProvider(settings: ModelSettings, apiKey: string | null): ModelProvider {
  const key = apiKey?.trim() || null;
  const withoutKey = redactor(() => (key ? [key] : []));
  const known = guessDialect(settings);

  async function post({ query, headers }: WrittenCall, body: object, signal: AbortSignal): Promise<Response> {
    const request = await fetchFor(settings);
    try {
      return await request(settings.baseUrl + PATHS[settings.api] + query, {
        method: 'POST',
        headers: { ...headers, 'content-type': 'application/json', ...keyHeaders(settings, key) },
        body: JSON.stringify(body),
        // `fetch` would carry `x-api-key` to another host.
        redirect: 'manual',
        signal,
      });
    } catch (cause) {
      signal.throwIfAborted();
      throw toFailure(new APIConnectionError({ cause: cause as Error }), settings, key);
    }
  }

  const send: ModelProvider['send'] = async (call, signal) => {
    const dialect = { ...known };
    for (let tries = 1; ; tries++) {
      const tokens = Math.min(call.maxOutputTokens, dialect.maxOutputTokens);
      const response = await post(call, call.body({ tokens, chatField: dialect.capName }), signal);
      if (response.ok) return { response };
      if (response.status < 400) {
        await response.body?.cancel();
        return { response: new Response(null, { status: 404 }), failure: redirected(settings) };
      }

      const { status, headers } = response;
      const text = withoutKey(await response.text().catch(() => ''));
      const error = new APIError(status, errorBody.safeParse(parseJson(text)).data?.error ?? text, undefined, headers);
      const problem = problemOf(error);
      const { change = {}, lasting } = (problem && adjustmentFor(problem, dialect, tokens)) ?? {};
      if (tries < MOST_TRIES && ('capName' in change || 'maxOutputTokens' in change)) {
        Object.assign(dialect, change);
        if (lasting) Object.assign(known, change);
        continue;
      }
      const failure = toFailure(error, settings, key);
      // A complaint about the key often shows a part of it.
      const isAboutKey = status === 401 || status === 403 || problem?.code === 'invalid_api_key';
      return { response: new Response(isAboutKey || text === '' ? null : text, { status, headers }), failure };
    }
  };

  return {
    silenceMs: allowedSilenceMs(settings),
    send,
    withoutKey,
    failureOf: (cause) =>
      toFailure(
        'thrown' in cause ? cause.thrown : new APIError(undefined, cause.reported ?? {}, undefined, undefined),
        settings,
        key,
      ),
  };
}

function redirected({ name, baseUrl }: ModelSettings): Refusal {
  return new Refusal(
    `${new URL(baseUrl).host} redirected the call to ${name}, and the key is not sent on.`,
    "Set the model's `base_url` to the address that it redirects to.",
  );
}

/** Of the servers that imitate Anthropic's, some read its header and some read OpenAI's. */
function keyHeaders({ api, baseUrl }: ModelSettings, key: string | null): Record<string, string> {
  if (key === null) return {};
  if (api !== 'messages') return { authorization: `Bearer ${key}` };
  const isAnthropic = new URL(baseUrl).hostname === 'api.anthropic.com';
  return { 'x-api-key': key, ...(!isAnthropic && { authorization: `Bearer ${key}` }) };
}
