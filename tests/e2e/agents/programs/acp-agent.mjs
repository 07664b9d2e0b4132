// An agent on ACP's own SDK. It cannot be steered, and it replays a conversation when it loads one.
import { readFileSync, writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream } from '@agentclientprotocol/sdk';
import { bash, converse } from './loop.mjs';

const FILE = `${process.env.DROVER_STATE_DIR}/messages.json`;
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
const sessionId = 'the-session';
let [messages, server] = [[], null];

const report = (client, update) => client.notify('session/update', { sessionId, update });

async function callServer(name, input) {
  const response = await fetch(server.url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }),
  });
  const { content, isError } = (await response.json()).result;
  return { output: content[0].text, isError };
}

async function use(client, toolCallId, name, rawInput) {
  const kind = { bash: 'execute', write: 'edit' }[name];
  const title = kind ? name : `${server.name}_${name}`;
  await report(client, { sessionUpdate: 'tool_call', toolCallId, title, kind, rawInput });
  const { outcome } = await client.request('session/request_permission', {
    sessionId,
    toolCall: { toolCallId },
    options: OPTIONS,
  });
  const run = () => (kind ? bash(rawInput.command ?? `touch ${rawInput.path}`) : callServer(name, rawInput));
  const { output, isError } = outcome.optionId === 'allow_once' ? await run() : { output: 'Refused.', isError: true };
  const status = isError ? 'failed' : 'completed';
  await report(client, { sessionUpdate: 'tool_call_update', toolCallId, status, rawOutput: output });
  return output;
}

console.log('A banner, which is no part of the protocol.');
process.stdin.on('end', () => process.exit());
agent({ name: 'fake' })
  .onRequest('initialize', () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, mcpCapabilities: { http: true } },
  }))
  .onRequest('session/new', ({ params }) => {
    [server] = params.mcpServers;
    return { sessionId };
  })
  .onRequest('session/load', async ({ params, client }) => {
    [server] = params.mcpServers;
    messages = JSON.parse(readFileSync(FILE, 'utf8'));
    await report(client, { sessionUpdate: 'tool_call', toolCallId: 'old', title: 'replayed', status: 'completed' });
    return {};
  })
  .onRequest('session/prompt', async ({ params, client }) => {
    messages.push({ role: 'user', content: params.prompt[0].text });
    process.once('exit', () => process.env.FORGETFUL || writeFileSync(FILE, JSON.stringify(messages)));
    const text = await converse(messages, (...call) => use(client, ...call));
    await report(client, { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
