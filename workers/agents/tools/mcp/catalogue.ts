/** What servers offer, cut to what every provider accepts. */

import type { Tool as ServerTool } from '@modelcontextprotocol/sdk/types.js';
import { clip } from '../../../../core/text/markdown.ts';
import { digest } from '../../../../support/digest.ts';
import type { JsonSchema } from '../tool.ts';

const NAME_LENGTH = 64;
/** Providers take 128 tools, and the agent has some of its own. */
const MOST_TOOLS = 100;
const DESCRIPTION_LENGTH = 2_000;
const SCHEMA_LENGTH = 20_000;

export interface Offer {
  name: string;
  description: string;
  schema: JsonSchema;
  server: string;
  /** The server's own name for it. */
  tool: string;
}

/** A name that has to change gets a hash, so that two tools never share one. */
function nameOf(server: string, tool: string, taken: ReadonlySet<string>): string {
  const name = `mcp__${server}__${tool}`;
  if (/^[\w-]+$/.test(name) && name.length <= NAME_LENGTH && !taken.has(name)) return name;
  const hash = digest([server, tool]).slice(0, 6);
  return `${name.replace(/[^\w-]/g, '_').slice(0, NAME_LENGTH - hash.length - 1)}_${hash}`;
}

/** In the order of their names, whatever order the servers gave. */
export function catalogue(listed: ReadonlyMap<string, readonly ServerTool[]>): { offers: Offer[]; leftOut: string[] } {
  const [offers, leftOut, taken] = [[] as Offer[], [] as string[], new Set<string>()];
  for (const server of [...listed.keys()].sort()) {
    const tools = [...new Map(listed.get(server)?.map((tool) => [tool.name, tool]))];
    for (const [tool, { description = '', inputSchema: schema }] of tools.sort(([a], [b]) => (a < b ? -1 : 1))) {
      const name = nameOf(server, tool, taken);
      taken.add(name);
      if (offers.length >= MOST_TOOLS || JSON.stringify(schema).length > SCHEMA_LENGTH) leftOut.push(name);
      else offers.push({ name, description: clip(description, DESCRIPTION_LENGTH), schema, server, tool });
    }
  }
  return { offers, leftOut };
}
