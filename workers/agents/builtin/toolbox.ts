import { z } from 'zod';
import { messageOf } from '../../../core/errors.ts';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { ToolCall, ToolDefinition } from '../../../core/ports/model.ts';
import { FileError } from '../../../core/ports/sandbox.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import { bash } from './tools/bash.ts';
import { ask, finish, plan } from './tools/conversation.ts';
import { edit, read, write } from './tools/files.ts';
import { problem, type Tool } from './tools/tool.ts';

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

  use(call: ToolCall): Promise<Halt | null> {
    const tool = this.tools.find(({ name }) => name === call.name);
    const run = async () => (tool ? this.run(tool, call.arguments) : this.noSuchTool(call.name));
    return this.session.callTool(call, tool?.readOnly ?? true, run);
  }

  private noSuchTool(name: string): ToolResult {
    if (ALL_TOOLS.some((tool) => tool.name === name)) {
      return problem('No file may change until a person approves your plan. Propose it with `finish`.');
    }
    return problem(`There is no tool "${name}". Use one of: ${this.tools.map((tool) => tool.name).join(', ')}.`);
  }

  private async run(tool: Tool, json: string): Promise<ToolResult> {
    let input: unknown;
    try {
      // Models often write null for an optional argument that they mean to leave out.
      input = JSON.parse(json || '{}', (_, value) => value ?? undefined);
    } catch (error) {
      return problem(`The arguments are not valid JSON (${messageOf(error)}). Call ${tool.name} again.`);
    }
    const parsed = tool.schema.safeParse(input);
    if (!parsed.success)
      return problem(`${z.prettifyError(parsed.error)}\nCall ${tool.name} again with that corrected.`);
    try {
      return await tool.run(parsed.data, this.session);
    } catch (error) {
      if (error instanceof FileError) return problem(error.message);
      throw error;
    }
  }
}
