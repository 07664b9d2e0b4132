import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { z } from 'zod';

/** For `node`, with no package. It prints a banner, lists its tools in two pages, and misbehaves on request. */
export const STDIO_SERVER = `
const fs = require('node:fs');
fs.writeFileSync('.git/server.pid', String(process.pid));
console.log('Starting up');
const tool = (name) => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } });
const text = (text) => ({ content: [{ type: 'text', text }] });
const tools = {
  touch({ path }) { fs.writeFileSync(path, ''); return text('Touched'); },
  crash() { console.error('Out of luck'); process.exit(1); },
  flood: ({ length }) => text('x'.repeat(length)),
  hang() {},
};
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }),
  'tools/list': ({ cursor }) => cursor ? { tools: ['hang', 'crash'].map(tool) } : { tools: ['touch', 'flood'].map(tool), nextCursor: '2' },
  'tools/call': (call) => tools[call.name](call.arguments),
};
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (params?.arguments?.path === '') return console.log(JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32000, message: 'No path' } }));
  const result = methods[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

/** The SDK's own server, with one tool, `send`, which `answer` carries out. */
export async function startHttpServer(answer) {
  const sessions = new Map();
  async function newSession() {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    const server = new McpServer({ name: 'mail', version: '1' });
    server.registerTool(
      'send',
      { description: 'Send mail', inputSchema: { copies: z.number() } },
      async (input, call) => ({
        content: [{ type: 'text', text: await answer(input, call.requestInfo.headers) }],
      }),
    );
    await server.connect(transport);
    return transport;
  }
  const url = await serve(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    const transport = id ? sessions.get(id) : await newSession();
    return transport ? transport.handleRequest(request, response) : response.writeHead(404).end();
  });
  return { url, sessions };
}
