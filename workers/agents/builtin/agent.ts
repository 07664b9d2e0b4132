import type { Agent, AgentSession, Halt } from '../../../core/ports/agent.ts';
import { type Conclusion, standingConclusion, standingQuestion } from '../../../core/run/journal.ts';
import { mainModel } from '../../../core/run/routing.ts';
import { modelOf } from '../../../core/run/spec.ts';
import { withMcpTools } from '../tools/mcp.ts';
import { workingTools } from '../tools/sets.ts';
import type { Tool } from '../tools/tool.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { askModel } from './ask-model.ts';
import { mainThread } from './conversation.ts';
import { withSelfCheck } from './self-check.ts';
import { keepOnCourse } from './stalls.ts';
import { delegate, runSubAgent, subAgentAtWork } from './sub-agents.ts';
import { systemPrompt } from './system-prompt.ts';
import { pendingCall, type Thread } from './thread.ts';

export const builtInAgent: Agent = {
  work: (session) => withMcpTools(session, (mcpTools) => work(session, mcpTools)),
};

/** Asks the model, runs its tools, and repeats. Where it stands is read from the journal, so it resumes anywhere. */
async function work(session: AgentSession, mcpTools: readonly Tool[]): Promise<Conclusion | Halt> {
  const { spec, entries } = session;
  const tools = [...workingTools(modelOf(spec, mainModel(spec, entries)).name, spec), ...mcpTools];
  const main: Thread = {
    session,
    role: 'main',
    isSubAgent: false,
    system: await systemPrompt(session),
    toolbox: new Toolbox(session, [...withSelfCheck(tools), delegate]),
    ownOf: mainThread,
  };

  for (;;) {
    const subAgent = subAgentAtWork(entries);
    const stop = await (subAgent ? runSubAgent(session, subAgent, tools) : step(main));
    if (stop) return stop;
  }
}

async function step(main: Thread): Promise<Conclusion | Halt | null> {
  const call = pendingCall(main);
  if (call) return (await main.toolbox.use(call)) ?? standingQuestion(main.session.entries);
  await main.session.takeNotes();
  return standingConclusion(main.session.entries) ?? (await keepOnCourse(main)) ?? askModel(main);
}
