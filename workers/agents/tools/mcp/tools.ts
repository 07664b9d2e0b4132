import type { CallToolResult, ContentBlock, Tool as ServerTool } from '@modelcontextprotocol/sdk/types.js';
import type { AgentSession } from '../../../../core/ports/agent.ts';
import { clip, paragraphs } from '../../../../core/text/markdown.ts';
import { oncePerRun } from '../once-per-run.ts';
import { fitted } from '../output.ts';
import { problem, type Tool } from '../tool.ts';
import { catalogue, type Offer } from './catalogue.ts';
import { Server, ServerError } from './server.ts';

function textOfBlock(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
  return `[The server also sent ${block.type} data, which cannot be shown. Ask it for text.]`;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  return (
    content.map(textOfBlock).join('\n') || (structuredContent ? JSON.stringify(structuredContent) : '[No output.]')
  );
}

function toolFor({ name, description, schema, ...offer }: Offer, server: Server): Tool<Record<string, unknown>> {
  return {
    name,
    description,
    schema,
    // A server's `readOnlyHint` is only its own word.
    readOnly: false,
    async run(input, { sandbox }) {
      try {
        const result = await server.call(offer.tool, input);
        return { output: await fitted(textOf(result), sandbox), isError: result.isError === true };
      } catch (error) {
        if (!(error instanceof ServerError)) throw error;
        return problem(
          `The MCP server "${offer.server}" failed: ${error.message}\nThe call may have taken effect. Find out before you repeat it, or go on without it.`,
        );
      }
    },
  };
}

/** Asks every server for its tools, and tells the agent of what it will not have. */
async function discover(session: AgentSession, servers: ReadonlyMap<string, Server>): Promise<Offer[]> {
  const listed = new Map<string, ServerTool[]>();
  const failures = await Promise.all(
    [...servers].map(async ([name, server]) => {
      try {
        listed.set(name, await server.list());
        return null;
      } catch (error) {
        if (!(error instanceof ServerError)) throw error;
        return `The MCP server "${name}" is unavailable, so you do not have its tools: ${error.message}`;
      }
    }),
  );
  const { offers, leftOut } = catalogue(listed);
  const excess = leftOut.length > 0 && `There is no room for these MCP tools: ${clip(leftOut.join(', '), 1_000)}.`;
  const lacks = paragraphs(...failures, excess);
  if (lacks)
    await session.remind(paragraphs(lacks, 'Go on without them and say so in `finish`, or `ask` if you cannot.'));
  return offers;
}

/** `withMcpTools`, once there is reason to load the SDK. */
export async function withServers<Result>(
  session: AgentSession,
  use: (tools: Tool[]) => Promise<Result>,
): Promise<Result> {
  const servers = new Map<string, Server>();
  for (const [name, settings] of Object.entries(session.spec.mcp))
    servers.set(name, await Server.of(session, settings));
  try {
    const offers = await oncePerRun(session, 'mcp-tools', () => discover(session, servers));
    const tools = offers.flatMap((offer) => {
      const server = servers.get(offer.server);
      return server ? toolFor(offer, server) : [];
    });
    return await use(tools);
  } finally {
    await Promise.all([...servers.values()].map((server) => server.close()));
  }
}
