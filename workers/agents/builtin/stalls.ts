/** A model that gets nowhere is told so, and is stopped if that does not help. */

import type { Halt } from '../../../core/ports/agent.ts';
import { circlingIn, latestStretch, SYMPTOMS, turnsIn } from '../../../core/run/circling.ts';
import type { JournalEntry } from '../../../core/run/journal.ts';
import { failed } from '../../../core/run/outcome.ts';
import { idleReplies, sinceLatestReply } from './conversation.ts';
import { prompt } from './prompts.ts';
import type { Thread } from './thread.ts';
import { truncationWarnings } from './window.ts';

const IDLE_REPLIES_ALLOWED = 3;
/** Between two changes to the files. */
const NUDGES_ALLOWED = 3;
/** Far more than any circle takes. Looking further back would make each step of a long run slower than the last. */
const ENTRIES_JUDGED = 1_000;

const FIX_FOR_IDLE = 'Make sure that this model can call tools.';
const FIX_FOR_CUT_OFF =
  'It was cut off at the output limit. Give it a larger window, or comment `@drover model NAME` to try another model.';

type Caller = Pick<Thread, 'session' | 'isSubAgent'>;

export async function keepOnCourse(thread: Thread): Promise<Halt | null> {
  const stretch = latestStretch(thread.ownOf(thread.session.runEntries).slice(-ENTRIES_JUDGED));
  return (await prodIfIdle(thread, stretch)) ?? nudgeIfCircling(thread, stretch);
}

async function prodIfIdle(thread: Thread, stretch: JournalEntry[]): Promise<Halt | null> {
  const replies = idleReplies(stretch);
  const last = replies.at(-1);
  if (!last) return null;
  if (replies.length >= IDLE_REPLIES_ALLOWED) {
    const message = `The model replied ${replies.length} times in a row without a usable tool call.`;
    return stalled(thread, message, last.truncated ? FIX_FOR_CUT_OFF : FIX_FOR_IDLE, last.message.text);
  }
  // The results of calls that were cut off say what to do.
  const isTold = last.message.toolCalls.length > 0 || sinceLatestReply(stretch).some(({ type }) => type === 'aside');
  if (!isTold) await thread.session.remind(prompt('idle', { isSubAgent: thread.isSubAgent, isCutOff: last.truncated }));
  return null;
}

export async function nudgeIfCircling(thread: Caller, stretch: JournalEntry[]): Promise<Halt | null> {
  const turns = turnsIn(stretch);
  const nudges = stretch.flatMap(({ type, data }, index) => (type === 'aside' && data.steer === 'nudge' ? index : []));
  const sinceNudge = turns.filter(({ index }) => index > (nudges.at(-1) ?? -1));
  const found = circlingIn(sinceNudge);
  if (!found) return null;

  const lastChange = turns.findLast(({ hasNewFiles }) => hasNewFiles)?.index ?? -1;
  const isUnheeded = nudges.length > 0 && !sinceNudge.some(({ isNew }) => isNew);
  if (isUnheeded || nudges.filter((index) => index > lastChange).length >= NUDGES_ALLOWED) {
    const names = [...new Set(found.turns.flatMap(({ calls }) => calls))].join(', ');
    const message = `The agent ${SYMPTOMS[found.kind]}, even after it was told so.`;
    const fix = 'The work is kept. Comment with a hint, or with `@drover model NAME` to try another model.';
    return stalled(thread, message, fix, `Its last ${found.turns.length} replies called: ${names}`);
  }
  const text = prompt('nudge', { kind: found.kind, turns: found.turns.length, isSubAgent: thread.isSubAgent });
  await thread.session.record({ type: 'aside', data: { text, steer: 'nudge' } });
  return null;
}

/** A model that is not shown all of the conversation is bound to stall, so that is the thing to mend. */
function stalled({ session }: Caller, message: string, fix: string, output?: string): Halt {
  return failed('agent_stalled', message, [...truncationWarnings(session.runEntries), fix].join(' '), output);
}
