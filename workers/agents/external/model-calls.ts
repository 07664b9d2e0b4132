import { Outage, Refusal } from '../../../core/errors.ts';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import { failed } from '../../../core/run/outcome.ts';
import { ModelProxy, type ModelProxyOptions } from '../../gateway/models/model-proxy.ts';

/** An agent can get past these by itself, as by compacting its conversation. */
const ABOUT_THE_REQUEST = [400, 413, 422];

function isPassing(status: number): boolean {
  return status >= 500 || [408, 409, 429].includes(status);
}

export function haltFor({ message, fix, output }: Refusal): Halt {
  return failed('model_failed', message, fix, output);
}

/** The agent's way to the model. Agents give up on a provider within minutes, so its outages are waited out here. */
export class ModelCalls {
  /** Why the latest call failed, if it did. */
  failure: Outage | Refusal | null = null;
  readonly #session: AgentSession;
  readonly #proxy: ModelProxy;
  readonly #onEnd: ModelProxyOptions['onEnd'];
  #unanswered = 0;

  constructor(session: AgentSession, parts: Pick<ModelProxyOptions, 'provider' | 'onEnd'> & { onReply(): void }) {
    const { provider, onEnd, onReply } = parts;
    const onCall: ModelProxyOptions['onCall'] = (failure) => {
      this.failure = failure;
      if (!failure) onReply();
    };
    this.#session = session;
    this.#onEnd = onEnd;
    this.#proxy = new ModelProxy({ session, provider, onEnd, onCall });
  }

  get isBusy(): boolean {
    return this.#unanswered + this.#proxy.callsInFlight > 0;
  }

  async pass({ url, method, headers, signal }: Request, body: string): Promise<Response> {
    const attempt = async () => {
      if (signal.aborted) return new Response(null, { status: 499 });
      const response = await this.#proxy.handle(new Request(url, { method, headers, signal, body: body || null }));
      if (this.failure instanceof Outage && isPassing(response.status)) throw this.failure;
      return response;
    };
    const before = this.failure;
    this.#unanswered += 1;
    const response = await this.#session.despiteOutages(attempt).finally(() => this.#unanswered--);
    const isRefused = this.failure !== before && !response.ok && !ABOUT_THE_REQUEST.includes(response.status);
    if (isRefused && this.failure instanceof Refusal) this.#onEnd({ halt: haltFor(this.failure) });
    return response;
  }

  /** Breaks off the calls in flight, and waits until they are paid for. */
  close(): Promise<void> {
    return this.#proxy.close();
  }
}
