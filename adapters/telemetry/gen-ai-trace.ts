import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import type { AssistantMessage } from '../../core/ports/model.ts';
import type { RunTrace } from '../../core/ports/tracer.ts';
import type { EntryOf, JournalEntry } from '../../core/run/journal.ts';
import { modelOf, type RunSpec } from '../../core/run/spec.ts';
import type { ModelSettings } from '../../core/settings.ts';
import type { Redact } from '../../support/redact.ts';

/** The conventions name a provider by the API that it speaks, and tell compatible ones apart by `server.address`. */
function providerOf({ api }: ModelSettings): string {
  return api === 'messages' ? 'anthropic' : 'openai';
}

function finishReason({ message, truncated }: EntryOf<'model_call'>['data']): string {
  return truncated ? 'length' : message.toolCalls.length > 0 ? 'tool_call' : 'stop';
}

function partsOf({ text, toolCalls }: AssistantMessage): object[] {
  return [
    ...(text ? [{ type: 'text', content: text }] : []),
    ...toolCalls.map((call) => ({ type: 'tool_call', ...call })),
  ];
}

/** A journal as spans, by OpenTelemetry's GenAI conventions. Each is made when its step is over, with the step's times. */
export class GenAiTrace implements RunTrace {
  readonly #tracer: Tracer;
  readonly #spec: RunSpec;
  readonly #root: Span;
  /** Null leaves prompts, replies, arguments and output out. */
  readonly #redact: Redact | null;
  readonly #tokens = { input: 0, output: 0 };
  /** What the model has been told since it last spoke, and the arguments of the calls that it then made. */
  #news: object[] = [];
  readonly #arguments = new Map<string, string>();

  constructor(tracer: Tracer, spec: RunSpec, redact: Redact | null) {
    this.#tracer = tracer;
    this.#spec = spec;
    this.#redact = redact;
    const model = modelOf(spec);
    const attributes = {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.provider.name': providerOf(model),
      'gen_ai.agent.name': spec.agent.kind,
      'gen_ai.conversation.id': spec.identifier,
      'gen_ai.request.model': model.name,
      'drover.run.id': spec.id,
      'drover.run.purpose': spec.purpose,
      'drover.run.outcome': 'interrupted',
    };
    this.#root = tracer.startSpan(`invoke_agent ${spec.agent.kind}`, { attributes }, ROOT_CONTEXT);
  }

  add(entry: JournalEntry): void {
    if (entry.type === 'model_call') this.#addModelCall(entry);
    else if (entry.type === 'tool_call') this.#addToolCall(entry);
    else if (entry.type === 'prepared') this.#addSpan('prepare', entry, {}, null);
    else if (entry.type === 'check') {
      const { command, result } = entry.data;
      const attributes = { 'drover.check.command': command, 'drover.check.result': result };
      this.#addSpan('check', entry, attributes, result === 'failed' ? 'check_failed' : null);
    } else if (entry.type === 'ended') {
      this.#root.setAttribute('drover.run.outcome', entry.data.kind);
      if (entry.data.kind === 'failed') fail(this.#root, entry.data.failure.code);
    } else {
      this.#root.addEvent(`drover.${entry.type}`, entry.at);
      if (this.#redact && 'text' in entry.data)
        this.#news.push({ role: 'user', parts: [{ type: 'text', content: entry.data.text }] });
    }
  }

  end(): void {
    const { input, output } = this.#tokens;
    this.#root.setAttributes({ 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output }).end();
  }

  #addModelCall(entry: EntryOf<'model_call'>): void {
    const { model: name, message, usage, usd } = entry.data;
    const model = Object.values(this.#spec.models).find((each) => each.name === name) ?? modelOf(this.#spec);
    const { hostname, port, protocol } = new URL(model.baseUrl);
    const reason = finishReason(entry.data);
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': providerOf(model),
      'gen_ai.conversation.id': this.#spec.identifier,
      'gen_ai.request.model': name,
      'gen_ai.response.finish_reasons': [reason],
      'gen_ai.usage.input_tokens': usage.inputTokens,
      'gen_ai.usage.output_tokens': usage.outputTokens,
      'gen_ai.usage.cache_read.input_tokens': usage.cachedTokens,
      'gen_ai.usage.cache_creation.input_tokens': usage.cacheWriteTokens,
      'gen_ai.input.messages': this.#redact?.(JSON.stringify(this.#news)),
      'gen_ai.output.messages': this.#redact?.(
        JSON.stringify([{ role: 'assistant', parts: partsOf(message), finish_reason: reason }]),
      ),
      'server.address': hostname,
      'server.port': Number(port) || (protocol === 'https:' ? 443 : 80),
      'drover.cost.usd': usd ?? undefined,
    };
    this.#addSpan(`chat ${name}`, entry, attributes, null, SpanKind.CLIENT);
    this.#tokens.input += usage.inputTokens;
    this.#tokens.output += usage.outputTokens;
    this.#news = [];
    if (this.#redact) for (const call of message.toolCalls) this.#arguments.set(call.id, call.arguments);
  }

  #addToolCall(entry: EntryOf<'tool_call'>): void {
    const { name, callId, output, isError } = entry.data;
    const input = entry.data.arguments ?? this.#arguments.get(callId);
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': callId,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.arguments': input && this.#redact?.(input),
      'gen_ai.tool.call.result': this.#redact?.(output),
    };
    this.#addSpan(`execute_tool ${name}`, entry, attributes, isError ? 'tool_error' : null);
    this.#arguments.delete(callId);
    if (this.#redact)
      this.#news.push({ role: 'tool', parts: [{ type: 'tool_call_response', id: callId, response: output }] });
  }

  #addSpan(
    name: string,
    { at, data }: { at: number; data: { ms: number } },
    attributes: Attributes,
    errorType: string | null,
    kind = SpanKind.INTERNAL,
  ): void {
    const options = { kind, attributes, startTime: new Date(at - data.ms) };
    const span = this.#tracer.startSpan(name, options, trace.setSpan(ROOT_CONTEXT, this.#root));
    if (errorType) fail(span, errorType);
    span.end(new Date(at));
  }
}

function fail(span: Span, type: string): void {
  span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
}
