import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { RequestHandler } from '../../../core/ports/sandbox.ts';
import type { Stage } from './adapter.ts';

/** Agents put this before the names of Drover's tools. */
export const SERVER_NAME = 'drover';

type Tools = Omit<Stage['tools'], 'url'>;

/** Serves the tools over MCP at `mcp`, and each under its own name to any program that can POST some JSON. */
export function toolServer(tools: Tools): RequestHandler {
  return async (request) => {
    if (request.method !== 'POST') return new Response('Use POST.\n', { status: 405, headers: { allow: 'POST' } });
    const name = new URL(request.url).pathname.split('/').at(-1) ?? '';
    if (name === 'mcp') return answerMcp(tools, request);
    const { output, isError } = await tools.use(name, await request.text());
    return new Response(`${output}\n`, { status: isError ? 422 : 200 });
  };
}

/** With no sessions, each request has a server to itself. */
async function answerMcp({ definitions, use }: Tools, request: Request): Promise<Response> {
  const server = new Server({ name: SERVER_NAME, version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: definitions.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: { ...parameters, type: 'object' } })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { output, isError } = await use(params.name, JSON.stringify(params.arguments ?? {}));
    return { content: [{ type: 'text', text: output }], isError };
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request).finally(() => server.close());
}
