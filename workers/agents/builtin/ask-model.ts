import { Refusal } from '../../../core/errors.ts';
import type { Halt, Prompt } from '../../../core/ports/agent.ts';
import { ImagesRefused, type Model, Overflow } from '../../../core/ports/model.ts';
import type { JournalEntry, Route } from '../../../core/run/journal.ts';
import { failed } from '../../../core/run/outcome.ts';
import { estimateTokens, TOKENS_PER_IMAGE } from '../../../core/run/tokens.ts';
import { count } from '../../../core/text/format.ts';
import { type Plan, planCompaction } from './compaction.ts';
import { contextOf, entriesIn, pinnedIn } from './context.ts';
import { messagesOf } from './conversation.ts';
import { giveUpImages, withImages } from './images.ts';
import { compact } from './summary.ts';
import type { Thread } from './thread.ts';
import { inputLimit, LEAST_ROOM, learnFromOverflow, noticeTruncation, reportedSize, type Size } from './window.ts';

/** A request for one model, and what must be done first if it does not fit. */
interface Draft {
  model: Model;
  seen: JournalEntry[];
  size: Size;
  prompt: Prompt;
  compaction: Plan | null;
}

/** Gets the thread's next reply, or else makes the change that stands in its way, so that the loop can ask again. */
export async function askModel(thread: Thread): Promise<Halt | null> {
  const { session, role } = thread;
  let draft: Draft | undefined;
  const promptFor = async (model: Model, route: Route) => {
    if (!thread.isSubAgent) await session.takeNotes();
    draft = await draftFor(thread, model, route);
    return draft.compaction ? null : draft.prompt;
  };
  try {
    const halt = await session.callModel({ role, promptFor });
    return draft?.compaction ? await compact(thread, draft.compaction) : halt;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (draft && error instanceof Overflow && (await learnFromOverflow(session, draft.model, draft.size))) return null;
    if (draft && error instanceof ImagesRefused && (await giveUpImages(session, draft.model, draft.seen))) return null;
    return failed('model_failed', error.message, error.fix, error.output);
  }
}

async function draftFor({ session, system, toolbox, ownOf }: Thread, model: Model, { used }: Route): Promise<Draft> {
  const entries = ownOf(session.entries);
  const seen = entriesIn(contextOf(entries));
  const say = await withImages(session, model, seen);
  const requestOf = (part: JournalEntry[]) => ({ system, tools: toolbox.definitions, messages: messagesOf(part, say) });
  const request = requestOf(seen);
  const size = { total: estimateTokens(request), fixed: estimateTokens(requestOf(pinnedIn(seen))) };

  const limit = inputLimit(session, model, size.fixed);
  if (size.total > limit && limit - size.fixed < LEAST_ROOM) {
    throw new Refusal(
      `The task, people's comments and the agent's instructions take about ${count(size.fixed)} tokens, which leaves no room to work in the context window of ${model.name}.`,
      `Comment \`@drover model NAME\` to switch to a model with a larger one, or correct \`models.${used}.context_window\`.`,
    );
  }
  const inputTokens = Math.max(size.total, reportedSize(entries));
  const images = request.messages.flatMap((message) => (message.role === 'user' && message.images) || []);
  const inText = size.total - images.length * TOKENS_PER_IMAGE;
  const eventsFor: Prompt['eventsFor'] = (reply) => noticeTruncation(session, used, inText, reply);
  const compaction = planCompaction(entries, inputTokens - size.fixed, Math.max(limit - size.fixed, LEAST_ROOM));
  return { model, seen, size, prompt: { ...request, inputTokens, eventsFor }, compaction };
}
