import { z } from 'zod';
import { messageOf } from '../../../core/errors.ts';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { ToolCall, ToolDefinition } from '../../../core/ports/model.ts';
import { FileError } from '../../../core/ports/sandbox.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import { bash } from './bash.ts';
import { ask, finish, plan } from './conversation.ts';
import { edit, read, write } from './files.ts';
import { problem, type Tool } from './tool.ts';

const PLANNING_TOOLS: readonly Tool[] = [bash, read, plan, ask, finish];
const ALL_TOOLS: readonly Tool[] = [bash, read, write, edit, plan, ask, finish];

/** The tools of one run. A call that cannot be used becomes a result that tells the model what to do instead. */
export class Toolbox {
  readonly definitions: ToolDefinition[];
  private readonly session: AgentSession;
  private readonly tools: readonly Tool[];

  constructor(session: AgentSession) {
    this.session = session;
    this.tools = session.spec.purpose === 'plan' ? PLANNING_TOOLS : ALL_TOOLS;
    this.definitions = this.tools.map(({ name, description, schema }) => {
      const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
      return { name, description, parameters };
    });
  }

  async use(call: ToolCall): Promise<Halt | null> {
    const { session } = this;
    const answer = (result: ToolResult) => session.callTool(call, true, async () => result);
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool) return answer(this.noSuchTool(call.name));
    const parsed = parseArguments(tool, call.arguments);
    if (!('input' in parsed)) return answer(parsed);

    const { input } = parsed;
    const permit = await session.permit({ callId: call.id, tool: tool.name, input, command: tool.commandOf?.(input) });
    if (permit.kind === 'denied') return answer(problem(permit.reason));
    if (permit.kind !== 'allowed') return permit;
    const asResult = (error: unknown) => (error instanceof FileError ? problem(error.message) : Promise.reject(error));
    return session.callTool(call, tool.readOnly, () => tool.run(input, session).catch(asResult));
  }

  private noSuchTool(name: string): ToolResult {
    if (ALL_TOOLS.some((tool) => tool.name === name)) {
      return problem('No file may change until a person approves your plan. Propose it with `finish`.');
    }
    return problem(`There is no tool "${name}". Use one of: ${this.tools.map((tool) => tool.name).join(', ')}.`);
  }
}

function parseArguments(tool: Tool, json: string): { input: unknown } | ToolResult {
  let written: unknown;
  try {
    // Models often write null for an optional argument that they mean to leave out.
    written = JSON.parse(json || '{}', (_, value) => value ?? undefined);
  } catch (error) {
    return problem(`The arguments are not valid JSON (${messageOf(error)}). Call ${tool.name} again.`);
  }
  const parsed = tool.schema.safeParse(written);
  if (parsed.success) return { input: parsed.data };
  return problem(`${z.prettifyError(parsed.error)}\nCall ${tool.name} again with that corrected.`);
}
