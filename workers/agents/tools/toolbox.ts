import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { ToolCall, ToolDefinition } from '../../../core/ports/model.ts';
import { FileError } from '../../../core/ports/sandbox.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import { parseArguments } from './arguments.ts';
import { parametersOf } from './parameters.ts';
import { EDITING_TOOLS } from './sets.ts';
import { malformed, problem, type Tool } from './tool.ts';

/** `Bash` is `bash`, and `ApplyPatch` is `apply_patch`, unless that leaves a doubt. */
function toolNamed(name: string, tools: readonly Tool[]): Tool | undefined {
  const folded = (text: string) => text.toLowerCase().replace(/[_-]/g, '');
  const alike = tools.filter((tool) => folded(tool.name) === folded(name));
  return alike.length === 1 ? alike[0] : alike.find((tool) => tool.name === name);
}

/** The tools of one agent. A call that cannot be used becomes a result that tells the model what to do instead. */
export class Toolbox {
  readonly definitions: ToolDefinition[];
  readonly #session: AgentSession;
  readonly #tools: readonly Tool[];

  constructor(session: AgentSession, tools: readonly Tool[]) {
    this.#session = session;
    this.#tools = tools;
    this.definitions = tools
      .filter(({ unlisted }) => !unlisted)
      .map((tool) => ({ name: tool.name, description: tool.description, parameters: parametersOf(tool) }));
  }

  async use(written: ToolCall): Promise<Halt | null> {
    const session = this.#session;
    const tool = toolNamed(written.name, this.#tools);
    const call = { ...written, name: tool?.name ?? written.name };
    const answer = (result: ToolResult) => session.callTool(call, true, async () => result);
    if (!tool) return answer(this.#noSuchTool(call.name));
    const parsed = parseArguments(tool, call.arguments);
    if (!('input' in parsed)) return answer(parsed);

    const { input } = parsed;
    const permit = await session.permit({ callId: call.id, tool: tool.name, input, command: tool.commandOf?.(input) });
    if (permit.kind === 'denied') return answer(problem(permit.reason));
    if (permit.kind !== 'allowed') return permit;
    const asResult = (error: unknown) => (error instanceof FileError ? problem(error.message) : Promise.reject(error));
    return session.callTool(call, tool.readOnly, () => tool.run(input, session).catch(asResult));
  }

  #noSuchTool(name: string): ToolResult {
    if (this.#session.spec.purpose === 'plan' && toolNamed(name, EDITING_TOOLS)) {
      return problem('No file may change until a person approves your plan. Propose it with `finish`.');
    }
    const names = this.definitions.map((definition) => definition.name);
    return malformed(`There is no tool "${name}". Use one of: ${names.join(', ')}.`);
  }
}
