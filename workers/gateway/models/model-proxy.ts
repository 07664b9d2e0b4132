import { messageOf, Outage, type Refusal } from '../../../core/errors.ts';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { ModelProvider, OutputCap } from '../../../core/ports/model-provider.ts';
import type { ModelSettings } from '../../../core/settings.ts';
import { Answer, refusal } from './answer.ts';
import type { Api } from './api.ts';
import { chat } from './chat.ts';
import { type Json, parseObject } from './json.ts';
import { messages } from './messages.ts';
import { Relay } from './relay.ts';
import { responses } from './responses.ts';
import { inputTokensOf } from './size.ts';

const APIS: Record<ModelSettings['api'], Api> = { responses, chat, messages };
const COUNTING_ROUTES = { '/messages/count_tokens': messages, '/responses/input_tokens': responses };
const ENDED = 'Drover has ended this run, so it makes no more model calls.';

export interface ModelProxyOptions {
  session: Pick<AgentSession, 'spec' | 'model' | 'meter'>;
  /** Asked once for each model that is used. What it throws goes to `onEnd`. */
  provider(settings: ModelSettings): ModelProvider | Promise<ModelProvider>;
  /** The run must end: with this halt, or by throwing this error. Called at most once, and later calls are refused. */
  onEnd(ending: { halt: Halt } | { error: unknown }): void;
  /** A call is over: recorded, or failed as the agent is about to be told. Whether to try again is up to the agent. */
  onCall?(failure: Outage | Refusal | null): void;
}

/**
 * The way from a sandbox to the run's models. Give `handle` to `Sandbox.serve`: the URL, with or without `/v1`, is then
 * the base URL for any of the three APIs. A request's `model` is the `name` of one of the run's, and any key will do.
 */
export class ModelProxy {
  readonly #options: ModelProxyOptions;
  readonly #providers = new Map<string, ModelProvider>();
  readonly #calls = new Set<Promise<void>>();
  readonly #closed = new AbortController();
  #hasEnded = false;

  constructor(options: ModelProxyOptions) {
    this.#options = options;
  }

  /** Calls that have begun and are not over. An agent that waits for one has not stalled. */
  get callsInFlight(): number {
    return this.#calls.size;
  }

  readonly handle = async (request: Request): Promise<Response> => {
    const { pathname } = new URL(request.url);
    const isRoute = (method: string, end: string) => request.method === method && pathname.endsWith(end);
    const api = Object.values(APIS).find(({ path }) => isRoute('POST', path));
    if (api) return this.#call(api, request);
    const counted = Object.entries(COUNTING_ROUTES).find(([path]) => isRoute('POST', path))?.[1];
    if (counted)
      return Response.json({ input_tokens: inputTokensOf(counted.confine(parseObject(await request.text()))) });
    if (isRoute('GET', '/models')) return Response.json(modelList(Object.values(this.#options.session.spec.models)));
    const message = `Drover's gateway has no route ${request.method} ${pathname}. ${this.#choices()}`;
    return refusal(request.headers.has('anthropic-version') ? messages : chat, message, 404);
  };

  /** Breaks off the calls in flight, and waits until they are paid for. Never throws. */
  async close(): Promise<void> {
    this.#hasEnded = true;
    this.#closed.abort();
    await Promise.all(this.#calls);
  }

  async #call(api: Api, request: Request): Promise<Response> {
    const written = parseObject(await request.text());
    if (this.#hasEnded) return refusal(api, ENDED);
    if (typeof written.model !== 'string') return refusal(api, 'The body must be a JSON object with a `model`.');
    const { models, agent } = this.#options.session.spec;
    const matching = Object.entries(models).filter(([, each]) => each.name === written.model && APIS[each.api] === api);
    const chosen = matching.find(([key]) => key === agent.model) ?? matching[0];
    if (!chosen) {
      return refusal(
        api,
        `Drover does not allow the model "${written.model.slice(0, 200)}" at ${api.path}. ${this.#choices()}`,
      );
    }

    const confined = api.confine(written);
    const answer = new Answer(api);
    const call = this.#meter({ api, request, written, confined, inputTokens: inputTokensOf(confined) }, chosen, answer);
    this.#calls.add(call);
    void call.then(() => this.#calls.delete(call));
    return answer.response;
  }

  async #meter(asked: Asked, [key, settings]: [string, ModelSettings], answer: Answer): Promise<void> {
    const { session, onCall } = this.#options;
    const { api, request, inputTokens } = asked;
    const abandoned = AbortSignal.any([request.signal, this.#closed.signal]);
    let relay: Relay | undefined;
    let failure: Outage | Refusal | undefined;
    try {
      const provider = this.#providers.get(key) ?? (await this.#options.provider(settings));
      this.#providers.set(key, provider);
      const perform = async (maxOutputTokens: number, signal: AbortSignal) => {
        try {
          // The meter tries again after the machine has slept, but half a stream cannot be taken back.
          if (answer.hasBegun || abandoned.aborted) throw new Outage('The call', 'it was interrupted');
          relay = new Relay({ api, provider, reader: api.reader(asked.written), answer });
          return await relay.run({ ...toCall(asked), maxOutputTokens }, AbortSignal.any([signal, abandoned]));
        } catch (error) {
          signal.throwIfAborted();
          failure = error as Outage | Refusal;
          throw error;
        }
      };
      const halt = await session.meter({ model: await session.model(key), inputTokens, perform });
      if (halt) return this.#end({ halt }, answer);
      onCall?.(null);
      answer.release();
    } catch (error) {
      if (failure === undefined || error !== failure) return this.#end({ error }, answer);
      if (!abandoned.aborted) onCall?.(failure);
      if (relay?.hasExplained) answer.release();
      else answer.fail(messageOf(failure), failure instanceof Outage && !this.#hasEnded ? 502 : 400);
    }
  }

  #end(ending: Parameters<ModelProxyOptions['onEnd']>[0], answer: Answer): void {
    if (!this.#hasEnded) this.#options.onEnd(ending);
    this.#hasEnded = true;
    answer.fail(ENDED);
  }

  #choices(): string {
    const { models } = this.#options.session.spec;
    const choices = new Set(Object.values(models).map(({ name, api }) => `"${name}" at POST ${APIS[api].path}`));
    return `The workflow's models are ${[...choices].join(', ')}.`;
  }
}

interface Asked {
  api: Api;
  request: Request;
  written: Json;
  confined: Json;
  inputTokens: number;
}

function toCall({ api, request, confined }: Asked) {
  const allowed = ['accept', 'user-agent', ...api.headers];
  return {
    query: new URL(request.url).searchParams.get('beta') === 'true' ? '?beta=true' : '',
    headers: Object.fromEntries([...request.headers].filter(([name]) => allowed.includes(name))),
    body: (cap: OutputCap) => api.capped(confined, cap),
  };
}

/** At once in OpenAI's shape and in Anthropic's. */
function modelList(models: ModelSettings[]): Json {
  const names = [...new Set(models.map(({ name }) => name))];
  const data = names.map((id) => ({
    id,
    object: 'model',
    type: 'model',
    display_name: id,
    created: 0,
    owned_by: 'drover',
  }));
  return { object: 'list', data, has_more: false };
}
