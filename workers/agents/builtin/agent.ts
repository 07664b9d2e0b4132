import type { Agent, AgentSession, Halt } from '../../../core/ports/agent.ts';
import { type Conclusion, standingConclusion } from '../../../core/run/journal.ts';
import { failed } from '../../../core/run/outcome.ts';
import { modelOf } from '../../../core/run/spec.ts';
import { workingTools } from '../tools/sets.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { idleReplies, messagesOf, nextCall } from './conversation.ts';
import { systemPrompt } from './system-prompt.ts';

const IDLE_REPLIES_ALLOWED = 3;
const USE_A_TOOL =
  'Nobody reads plain replies. Go on with a tool, call `ask` if you need a person, or `finish` if you are done.';

/** Asks the model, runs its tools, and repeats. Where it stands is read from the journal, so it resumes anywhere. */
export const builtInAgent: Agent = {
  async work(session: AgentSession): Promise<Conclusion | Halt> {
    const toolbox = new Toolbox(session, workingTools(modelOf(session.spec).name, session.spec.purpose));
    const system = await systemPrompt(session);
    const request = () => ({ system, tools: toolbox.definitions, messages: messagesOf(session.entries) });

    for (;;) {
      const call = nextCall(session.approvedAction ? session.entries : session.runEntries);
      if (!call) {
        await session.takeNotes();
        const stop = standingConclusion(session.entries) ?? (await prodIfIdle(session));
        if (stop) return stop;
      }
      const halt = call ? await toolbox.use(call) : await session.callModel(request);
      if (halt) return halt;
    }
  },
};

async function prodIfIdle(session: AgentSession): Promise<Halt | null> {
  const replies = idleReplies(session.runEntries);
  if (replies.length >= IDLE_REPLIES_ALLOWED) {
    const message = `The model replied ${replies.length} times in a row without a usable tool call.`;
    return failed('agent_stalled', message, 'Make sure that this model can call tools.', replies.at(-1));
  }
  if (replies.length > 0 && session.runEntries.at(-1)?.type === 'model_call') await session.remind(USE_A_TOOL);
  return null;
}
