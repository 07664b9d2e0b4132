import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { bash, finish } from '../support/model.ts';
import { createWorld, MODEL_KEY } from '../support/world.ts';

/** Receives OTLP over HTTP, on loopback. */
async function startReceiver() {
  const exports = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    exports.push({ url, headers, body: await buffer(request) });
    response.writeHead(200, { 'content-type': headers['content-type'] }).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  return { exports, url: `http://127.0.0.1:${server.address().port}` };
}

function attributesOf({ attributes }) {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
}

/** Takes an issue to review, and stops Drover, which sends what it still holds. */
async function exportsOfOneRun(world, env) {
  const receiver = await startReceiver();
  const drover = await world.start({ env: { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, ...env } });
  await world.reaches(await world.ready({ title: 'A private title' }), 'review');
  await drover.stop();
  return receiver.exports;
}

it('exports a run by the GenAI conventions, with its words only when asked, and never a secret', async () => {
  const world = await createWorld({ script: [bash(`echo private output ${MODEL_KEY}; touch a; false`), finish()] });
  const exports = await exportsOfOneRun(world, {
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a',
    OTEL_RESOURCE_ATTRIBUTES: 'zone=b',
  });
  expect(exports[0]).toMatchObject({ url: '/v1/traces', headers: { 'x-team': 'a' } });
  expect(exports.map(({ body }) => body).join()).not.toContain('private');
  const batches = exports.flatMap(({ body }) => JSON.parse(body).resourceSpans);
  expect(attributesOf(batches[0].resource)).toMatchObject({ 'service.name': 'drover', zone: 'b' });

  const spans = batches.flatMap(({ scopeSpans }) => scopeSpans[0].spans);
  const steps = ['chat scripted', 'execute_tool bash', 'chat scripted', 'execute_tool finish'];
  expect(spans.map(({ name }) => name)).toEqual(['prepare', ...steps, 'check', 'invoke_agent builtin']);
  const root = spans.pop();
  for (const span of spans) expect(span).toMatchObject({ traceId: root.traceId, parentSpanId: root.spanId });
  const [, chat, tool, secondChat] = spans.map(attributesOf);
  expect(spans[1].kind).toBe(3);
  expect(chat).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'server.address': '127.0.0.1',
  });
  expect(tool).toMatchObject({ 'gen_ai.tool.name': 'bash', 'error.type': 'tool_error' });
  expect(attributesOf(root)).toMatchObject({
    'gen_ai.conversation.id': 'DRV-1',
    'drover.run.outcome': 'delivered',
    'gen_ai.usage.input_tokens': chat['gen_ai.usage.input_tokens'] + secondChat['gen_ai.usage.input_tokens'],
  });

  const full = await exportsOfOneRun(world, {
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  });
  expect(full[0].headers['content-type']).toBe('application/x-protobuf');
  const sent = full.map(({ body }) => body).join();
  expect(sent).toMatch(/A private title.*private output \[redacted\]/s);
  expect(sent).not.toContain(MODEL_KEY);
});
