/** A sub-agent is a thread with a fresh context. The loop runs it between the call that starts it and the next step. */

import { z } from 'zod';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import { type EntryOf, entriesOf, type JournalEntry, threadOf } from '../../../core/run/journal.ts';
import { clip } from '../../../core/text/markdown.ts';
import { BOARD_TOOLS, READ_ONLY_TOOLS } from '../tools/sets.ts';
import { success, type Tool, tool } from '../tools/tool.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { askModel } from './ask-model.ts';
import { prompt } from './prompts.ts';
import { keepOnCourse } from './stalls.ts';
import { pendingCall, type Thread } from './thread.ts';

const MOST_REPLIES = 50;
const REPORT_LENGTH = 20_000;

/** The call that started a sub-agent. */
type Start = EntryOf<'tool_call'>;
type Report = EntryOf<'reported'>['data'];

export const delegate = tool({
  name: 'delegate',
  description: prompt('delegate'),
  schema: z.object({
    prompt: z.string().trim().min(1).describe('The whole job, and what its report must hold'),
    may_edit: z
      .boolean()
      .optional()
      .describe('Lets it run commands and change files. Otherwise it only reads and searches'),
  }),
  readOnly: true,
  run: async ({ prompt, may_edit = false }) => ({
    ...success('The sub-agent was started.'),
    subAgent: { prompt, mayEdit: may_edit },
  }),
});

/** One that has not reported yet. It may have begun in an earlier run, which a limit or an approval ended. */
export function subAgentAtWork(entries: readonly JournalEntry[]): Start | null {
  const last = entries.findLast(
    ({ type, data }) => type === 'reported' || ((type === 'tool_call' || type === 'model_call') && !data.thread),
  );
  return last?.type === 'tool_call' && last.data.subAgent ? last : null;
}

/** Runs it until it has reported, or until the run must end. `tools` are its caller's. */
export function runSubAgent(session: AgentSession, start: Start, tools: readonly Tool[]): Promise<Halt | null> {
  const thread = threadFor(session, start, tools);
  return session.inThread(start.data.callId, async () => {
    for (;;) {
      const end = reportIn(thread.ownOf(session.entries)) ?? (await step(thread, start));
      if (end === null) continue;
      if ('kind' in end) return end;
      await session.record({ type: 'reported', data: { ...end, text: clip(end.text, REPORT_LENGTH) } });
      return null;
    }
  });
}

function threadFor(session: AgentSession, start: Start, tools: readonly Tool[]): Thread {
  const { prompt: text = '', mayEdit = false } = start.data.subAgent ?? {};
  const own = mayEdit ? tools.filter(({ name }) => !BOARD_TOOLS.some((each) => each.name === name)) : READ_ONLY_TOOLS;
  const task: JournalEntry = { ...start, type: 'instruction', data: { text } };
  // What the main thread is told in passing, such as that the sandbox is new, concerns this one too.
  const isOwn = (entry: JournalEntry) => threadOf(entry) === start.data.callId || entry.type === 'aside';
  return {
    session,
    role: mayEdit ? 'main' : 'small',
    isSubAgent: true,
    system: prompt('sub-agent', { mayEdit, planning: session.spec.purpose === 'plan' }),
    toolbox: new Toolbox(session, own),
    ownOf: (entries) => [task, ...entries.slice(entries.lastIndexOf(start) + 1).filter(isOwn)],
  };
}

const isWrapUp = ({ type, data }: JournalEntry) => type === 'aside' && data.steer === 'wrap_up';

/** A reply with no calls is the report. So is any reply once the sub-agent has been told to stop. */
function reportIn(entries: readonly JournalEntry[]): Report | null {
  const index = entries.findLastIndex(({ type }) => type === 'model_call');
  const reply = entries[index];
  if (reply?.type !== 'model_call') return null;
  const { message, truncated } = reply.data;
  const text = message.text.trim();
  if (entries.slice(0, index).some(isWrapUp)) return stopped({ text });
  return text && message.toolCalls.length === 0 && !truncated ? { text, isError: false } : null;
}

function stopped({ text = '', cause = '' }): Report {
  return { text: prompt('stopped', { text, cause }), isError: true };
}

/** Returns a report if the sub-agent cannot go on. That ends the sub-agent, and not the run. */
async function step(thread: Thread, start: Start): Promise<Halt | Report | null> {
  const { session, toolbox, ownOf } = thread;
  const call = pendingCall(thread);
  if (call) return toolbox.use(call);

  const entries = ownOf(session.entries);
  const replies = entriesOf(entries, 'model_call').length;
  if (!entries.some(isWrapUp)) {
    const isCalledBack = await hasMessageCome(session, start);
    if (isCalledBack && replies === 0) return stopped({ cause: 'A message came in first.' });
    if (isCalledBack || replies >= MOST_REPLIES || (await keepOnCourse(thread))) {
      await session.record({ type: 'aside', data: { text: prompt('wrap-up'), steer: 'wrap_up' } });
    }
  }
  const halt = await askModel(thread);
  if (halt?.kind !== 'failed' || halt.failure.code !== 'model_failed') return halt;
  const { message, fix } = halt.failure;
  await session.record({
    type: 'warning',
    data: { code: 'sub_agent_failed', text: `A sub-agent failed. ${message} ${fix}` },
  });
  return stopped({ cause: message });
}

/** Messages are for the main thread, so they stay in the inbox until the sub-agent has made way. */
async function hasMessageCome(session: AgentSession, start: Start): Promise<boolean> {
  const since = session.entries.slice(session.entries.lastIndexOf(start));
  return since.some(({ type }) => type === 'note') || session.hasNotes();
}
