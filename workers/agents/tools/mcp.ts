import type { AgentSession } from '../../../core/ports/agent.ts';
import type { Tool } from './tool.ts';

/**
 * Gives `use` the tools of the run's MCP servers, for a `Toolbox`, and closes the servers after it. The list is the same
 * for the whole run. A server that is down has no tools in it, and the conversation gets an aside that says so.
 */
export async function withMcpTools<Result>(
  session: AgentSession,
  use: (tools: Tool[]) => Promise<Result>,
): Promise<Result> {
  if (Object.keys(session.spec.mcp).length === 0) return use([]);
  const { withServers } = await import('./mcp/tools.ts');
  return withServers(session, use);
}
