import { createHash, randomUUID } from 'node:crypto';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { ToolDefinition } from '../../../core/ports/model.ts';
import { type Conclusion, entriesOf, type ToolResult } from '../../../core/run/journal.ts';
import { ask, finish } from '../tools/conversation.ts';
import { problem, type Tool } from '../tools/tool.ts';
import { Toolbox } from '../tools/toolbox.ts';

export const TURN_IS_OVER = problem('Your turn is over. End it without another call.');

const CONCLUDING = [ask.name, finish.name];
/** Providers take 64 characters, and Claude Code puts `mcp__drover__` in front. */
const NAME_LENGTH = 51;

/** Codex keeps the prefix `mcp__` for its own servers. */
function shownName(name: string): string {
  const short = name.replace(/^mcp__/, '');
  if (short.length <= NAME_LENGTH) return short;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 6);
  return `${short.slice(0, NAME_LENGTH - hash.length - 1)}_${hash}`;
}

/**
 * The tools that Drover itself runs for the agent. The program lives on for a moment after `ask` or `finish`, and may
 * still change files or call the model, so their conclusion is held back for the last step of the turn.
 */
export class DroverTools {
  conclusion: Conclusion | null = null;
  readonly definitions: ToolDefinition[];
  readonly #session: AgentSession;
  readonly #toolbox: Toolbox;
  readonly #takeUnread: () => Promise<string | null>;

  constructor(session: AgentSession, tools: readonly Tool[], takeUnread: () => Promise<string | null>) {
    this.#session = session;
    this.#takeUnread = takeUnread;
    const held = tools.map((tool) => (CONCLUDING.includes(tool.name) ? this.#holdingBack(tool) : tool));
    this.#toolbox = new Toolbox(session, held);
    this.definitions = this.#toolbox.definitions.map((tool) => ({ ...tool, name: shownName(tool.name) }));
  }

  async use(shown: string, json: string): Promise<ToolResult | Halt> {
    if (this.conclusion) return TURN_IS_OVER;
    const name = this.#toolbox.definitions.find((tool) => shownName(tool.name) === shown)?.name ?? shown.slice(0, 100);
    const id = `drover-${randomUUID()}`;
    const halt = await this.#toolbox.use({ id, name, arguments: json });
    const recorded = entriesOf(this.#session.runEntries, 'tool_call').findLast(({ data }) => data.callId === id);
    return halt ?? recorded?.data ?? TURN_IS_OVER;
  }

  #holdingBack(tool: Tool): Tool {
    const run: Tool['run'] = async (input, session) => {
      const unread = await this.#takeUnread();
      if (unread) return problem(`Not yet: act on this first, then call ${tool.name} again.\n\n${unread}`);
      const { conclusion = null, ...result } = await tool.run(input, session);
      this.conclusion ??= conclusion;
      return result;
    };
    return { ...tool, readOnly: true, run };
  }
}
