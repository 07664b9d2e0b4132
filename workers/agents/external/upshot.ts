/** What comes of a turn, once its program has gone. */

import { Outage } from '../../../core/errors.ts';
import type { Halt } from '../../../core/ports/agent.ts';
import type { ProcessExit } from '../../../core/ports/sandbox.ts';
import type { Conclusion } from '../../../core/run/journal.ts';
import { failed } from '../../../core/run/outcome.ts';
import { duration } from '../../../core/text/format.ts';
import { clip } from '../../../core/text/markdown.ts';
import { AgentError, ProgramEnded } from './adapter.ts';
import { haltFor } from './model-calls.ts';
import type { End, Turn } from './turn.ts';
import { STALL_MS } from './watchdog.ts';

const SUMMARY_LENGTH = 10_000;

/** At most one of these. With none the agent has more to do, and after an outage it starts again in a new sandbox. */
export interface Upshot {
  conclusion?: Conclusion;
  halt?: Halt;
  outage?: Outage;
}

function handedIn(words: string): Conclusion {
  const summary = clip(words.trim(), SUMMARY_LENGTH) || 'The agent gave no summary.';
  return { kind: 'finished', report: { summary, title: null, template: null, replies: [] } };
}

export function upshotOf(turn: Turn, end: End, exit: ProcessExit | null): Upshot {
  const { tools, mail, model, ownCalls, program } = turn;
  if (end.kind === 'halted' && end.halt.kind === 'needs_approval') return { halt: end.halt };
  if (tools.conclusion) return mail.hasWork ? {} : { conclusion: tools.conclusion };
  if (end.kind === 'halted') return { halt: end.halt };
  if (end.kind === 'stalled') {
    const message = `The agent gave no sign of life for ${duration(STALL_MS)}.`;
    return { halt: failed('agent_stalled', message, 'The work is kept.', program.lastOutput(exit)) };
  }
  // The time that ran out goes into the turn's last step, and the session then names its limit.
  if (end.kind !== 'said' && end.kind !== 'broke') return {};
  // Some agents end a turn in good order when their model fails, with the error as their last words.
  if (model.failure)
    return model.failure instanceof Outage ? { outage: model.failure } : { halt: haltFor(model.failure) };
  // Others end it at a refusal, before they have been told why.
  const isCutShort = ownCalls.wasLastRefused && mail.hasUnread;
  if (end.kind === 'said') return mail.hasWork || isCutShort ? {} : { conclusion: handedIn(end.words) };
  if (!(end.error instanceof AgentError || end.error instanceof ProgramEnded)) throw end.error;
  return { halt: program.failure(end.error, exit) };
}
