import type { Model, ModelReply, ModelRequest } from '../../core/ports/model.ts';
import type { ModelSettings } from '../../core/settings.ts';
import { describeModel } from './catalog.ts';
import { callChat } from './chat-api.ts';
import { createClient } from './client.ts';
import { adjustmentFor, type Dialect, guessDialect } from './dialect.ts';
import { toFailure } from './failures.ts';
import { toMessage, toSendable } from './history.ts';
import { problemOf } from './problem.ts';
import { callResponses } from './responses-api.ts';
import type { WireApi } from './wire-api.ts';

/** A reasoning model may think in silence, so this is nearly all of the 300 seconds that Node's `fetch` allows. */
const LONGEST_SILENCE_S = 290;

const APIS: Record<ModelSettings['api'], WireApi> = {
  chat: callChat,
  responses: callResponses,
  messages: () => Promise.reject(new Error("Only other agents speak Anthropic's API, and they make their own calls.")),
};

/** A model at OpenAI or a compatible provider. Opening it makes no call. */
export async function openModel(settings: ModelSettings, apiKey: string | null): Promise<Model> {
  const key = apiKey?.trim() || null;
  const client = createClient(settings, key);
  const known = guessDialect(settings);

  async function callOnce(request: ModelRequest, dialect: Dialect, signal: AbortSignal): Promise<ModelReply> {
    const silence = new AbortController();
    const watchdog = setTimeout(
      () => silence.abort(new Error(`nothing came for ${LONGEST_SILENCE_S} seconds`)),
      LONGEST_SILENCE_S * 1000,
    );
    try {
      const reply = await APIS[settings.api]({
        client,
        model: settings.name,
        dialect,
        request: toSendable(request, settings, dialect),
        signal: AbortSignal.any([signal, silence.signal]),
        onProgress: () => watchdog.refresh(),
      });
      if (!reply) throw new Error('the stream ended early');
      return { message: toMessage(reply, request.messages, settings), truncated: reply.truncated, usage: reply.usage };
    } catch (error) {
      throw silence.signal.reason ?? error;
    } finally {
      clearTimeout(watchdog);
    }
  }

  /** A request that is rejected for its form costs nothing, so each kind of adjustment is tried, once. */
  async function complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const dialect = { ...known };
    const lasting: Partial<Dialect> = {};
    const passing: Partial<Dialect> = {};
    for (;;) {
      try {
        const reply = await callOnce(request, dialect, signal);
        Object.assign(known, lasting);
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const problem = problemOf(error);
        const asked = Math.min(request.maxOutputTokens, dialect.maxOutputTokens);
        const adjustment = problem && adjustmentFor(problem, dialect, asked);
        const tried = adjustment?.lasting ? lasting : passing;
        if (!adjustment || Object.keys(adjustment.change).some((name) => name in tried)) {
          throw toFailure(error, settings, key);
        }
        Object.assign(tried, adjustment.change);
        Object.assign(dialect, adjustment.change);
      }
    }
  }

  return { name: settings.name, ...(await describeModel(settings)), complete };
}
