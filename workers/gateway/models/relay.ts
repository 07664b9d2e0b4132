import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { Outage, Refusal } from '../../../core/errors.ts';
import type { ModelReply } from '../../../core/ports/model.ts';
import type { ModelProvider, WrittenCall } from '../../../core/ports/model-provider.ts';
import { type Answer, eventText } from './answer.ts';
import type { Api, ReplyReader } from './api.ts';
import { parseObject } from './json.ts';

const MAX_REPLY_BYTES = 64 * 2 ** 20;

export interface RelayParts {
  api: Api;
  provider: ModelProvider;
  reader: ReplyReader;
  answer: Answer;
}

/** One try at the provider, whose reply is read as it goes into `answer`. */
export class Relay {
  /** The provider's own account of the failure is in the answer. Agents act on its words, such as "prompt is too long". */
  hasExplained = false;
  readonly #parts: RelayParts;

  constructor(parts: RelayParts) {
    this.#parts = parts;
  }

  /** Throws an `Outage` or a `Refusal`. A call that is aborted counts as broken off, since it may be charged for. */
  async run(call: WrittenCall, signal: AbortSignal): Promise<ModelReply> {
    const { provider, reader } = this.#parts;
    const { silenceMs } = provider;
    const silence = new AbortController();
    const watchdog = setTimeout(
      () => silence.abort(new Error(`nothing came for ${silenceMs / 1000} seconds`)),
      silenceMs,
    );
    try {
      const { response, failure } = await provider.send(call, AbortSignal.any([signal, silence.signal]));
      const text = textOf(response, () => watchdog.refresh());
      const isStream = !failure && response.headers.get('content-type')?.startsWith('text/event-stream');
      await (isStream ? this.#stream(response, text) : this.#whole(response, text, failure));
      const reply = reader.reply();
      if (!reply) throw new Error('it ended early, or is not in the form of this API');
      return withSoundUsage(reply);
    } catch (thrown) {
      throw thrown instanceof Outage || thrown instanceof Refusal ? thrown : provider.failureOf({ thrown });
    } finally {
      clearTimeout(watchdog);
    }
  }

  async #whole(response: Response, text: AsyncIterable<string>, failure: Error | undefined): Promise<void> {
    const { api, provider, reader, answer } = this.#parts;
    let body = '';
    for await (const piece of text) body += piece;
    if (failure) {
      answer.holdWhole(response, body || JSON.stringify(api.errorBody(response.status, failure.message)));
      this.hasExplained = true;
      throw failure;
    }
    const parsed = parseObject(body);
    if (parsed.error) throw provider.failureOf({ reported: parsed.error });
    reader.whole(parsed);
    answer.holdWhole(response, body);
  }

  async #stream(response: Response, text: AsyncIterable<string>): Promise<void> {
    const { answer } = this.#parts;
    const events: EventSourceMessage[] = [];
    // Comments keep an agent's connection alive while the model thinks.
    const parser = createParser({ onEvent: (event) => events.push(event), onComment: () => answer.pass(':\n\n') });
    answer.beginStream(response);
    for await (const piece of text) {
      parser.feed(piece);
      if (events.splice(0).some((event) => this.#isLast(event))) return;
    }
    // Some servers leave out the blank line after their last event.
    parser.feed('\n\n');
    events.some((event) => this.#isLast(event));
  }

  #isLast(event: EventSourceMessage): boolean {
    const { provider, reader, answer } = this.#parts;
    const handling = event.data === '[DONE]' ? 'last' : reader.event(parseObject(event.data));
    if (typeof handling === 'object') {
      answer.pass(provider.withoutKey(eventText(event)));
      this.hasExplained = !answer.isHolding;
      throw provider.failureOf({ reported: handling.error });
    }
    if (handling === 'pass') answer.pass(eventText(event));
    else if (handling !== 'drop') answer.hold(eventText(event));
    return handling === 'last';
  }
}

async function* textOf({ body }: Response, onProgress: () => void): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let length = 0;
  for await (const chunk of body ?? []) {
    length += chunk.length;
    if (length > MAX_REPLY_BYTES) throw new Error(`it is longer than ${MAX_REPLY_BYTES / 2 ** 20} MiB`);
    onProgress();
    yield decoder.decode(chunk, { stream: true });
  }
}

/** No call is free, so a count of nothing means that the provider did not count, and the meter must estimate. */
function withSoundUsage(reply: ModelReply): ModelReply {
  return reply.usage?.inputTokens ? reply : { ...reply, usage: null };
}
