import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Tracer } from '../../core/ports/tracer.ts';
import type { Redact } from '../../support/redact.ts';

/** How long an exit waits for spans that a collector has not taken. */
const FLUSH_MS = 3_000;

const EXPORTERS = {
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
};

function isWanted(env: NodeJS.ProcessEnv): boolean {
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return false;
  if (env.OTEL_TRACES_EXPORTER) return env.OTEL_TRACES_EXPORTER.split(',').some((name) => name.trim() === 'otlp');
  return Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT);
}

/**
 * Null, with no library loaded, unless the standard variables ask for traces. The libraries read most of those from
 * the process's own environment, so a workflow's `.env` cannot set them.
 */
export async function openTracer(redact: Redact, log: Log): Promise<(Tracer & { close(): Promise<void> }) | null> {
  const { env } = process;
  if (!isWanted(env)) return null;
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/json';
  if (protocol !== 'http/json' && protocol !== 'http/protobuf') {
    log.warn(
      {},
      `No traces are sent over "${protocol}". Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json.`,
    );
    return null;
  }
  const [{ OTLPTraceExporter }, sdk, resources, { GenAiTrace }] = await Promise.all([
    EXPORTERS[protocol](),
    import('@opentelemetry/sdk-trace-node'),
    import('@opentelemetry/resources'),
    import('./gen-ai-trace.ts'),
  ]);
  const exporter = new OTLPTraceExporter();
  let isFailing = false;
  const reporting = new sdk.BatchSpanProcessor({
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && !isFailing)
          log.warn({}, `Traces are being lost: ${messageOf(result.error) || 'no answer'}.`);
        isFailing = result.error !== undefined;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  });
  const resource = resources
    .defaultResource()
    .merge(resources.resourceFromAttributes({ 'service.name': 'drover' }))
    .merge(resources.detectResources({ detectors: [resources.envDetector] }));
  const provider = new sdk.NodeTracerProvider({ resource, spanProcessors: [reporting] });
  const tracer = provider.getTracer('drover');
  const capture = env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '';
  const content = /^(true|span_only|span_and_event)$/i.test(capture) ? redact : null;
  return {
    start: (spec) => new GenAiTrace(tracer, spec, content),
    close: () => Promise.race([provider.shutdown().catch(() => {}), setTimeout(FLUSH_MS, undefined, { ref: false })]),
  };
}
