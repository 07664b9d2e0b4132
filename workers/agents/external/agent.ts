import type { Agent, AgentProgram, AgentSession, Halt } from '../../../core/ports/agent.ts';
import { type Conclusion, entriesOf, isStep, standingConclusion, standingQuestion } from '../../../core/run/journal.ts';
import { failed } from '../../../core/run/outcome.ts';
import { withMcpTools } from '../tools/mcp.ts';
import { BOARD_TOOLS } from '../tools/sets.ts';
import type { Tool } from '../tools/tool.ts';
import { guidanceFor } from './guidance.ts';
import { Memory } from './memory.ts';
import { Turn, type TurnParts } from './turn.ts';
import { upshotOf } from './upshot.ts';

const FRUITLESS_TURNS = 4;

export interface DriverParts extends Pick<TurnParts, 'adapter' | 'provider' | 'clock'> {
  program?: AgentProgram | undefined;
}

/**
 * Drives a program in the sandbox, which is started for each turn and stopped after it. All that it must be told is
 * read from the journal, so a turn after a crash, an answer or a review is like any other.
 */
export function externalAgent({ program, ...parts }: DriverParts): Agent {
  return {
    program,
    async work(session) {
      const takeTurnsWith = (more: Tool[]) => takeTurns({ ...parts, session, tools: [...BOARD_TOOLS, ...more] });
      return (await whereItStands(session)) ?? withMcpTools(session, takeTurnsWith);
    },
  };
}

async function takeTurns(given: Omit<TurnParts, 'memory' | 'guidance'>): Promise<Conclusion | Halt> {
  const { session } = given;
  const parts = { ...given, guidance: await guidanceFor(session) };
  const notes = () => entriesOf(session.entries, 'note').length;
  for (let turns = 0; turns < FRUITLESS_TURNS; ) {
    const notesBefore = notes();
    const stop = (await takeTurn(parts)) ?? standingQuestion(session.entries) ?? (await whereItStands(session));
    if (stop) return stop;
    turns = notes() > notesBefore ? 0 : turns + 1;
  }
  const message = `The agent ended ${FRUITLESS_TURNS} turns in a row with nothing that could be handed in.`;
  return failed(
    'agent_stalled',
    message,
    'Comment with a hint.',
    entriesOf(session.entries, 'aside').at(-1)?.data.text,
  );
}

async function whereItStands(session: AgentSession): Promise<Conclusion | Halt | null> {
  await session.takeNotes();
  return standingConclusion(session.entries) ?? session.haltBeforeStep();
}

async function takeTurn(parts: Omit<TurnParts, 'memory'>, mayRemember = true): Promise<Halt | null> {
  const { session, adapter, tools, clock } = parts;
  const memory = await Memory.open({ session, subfolder: adapter.memory, tools, clock }, mayRemember);
  const [wasRemembered, lastStep] = [memory.sessionId !== null, session.entries.findLast(isStep)];
  const turn = new Turn({ ...parts, memory });
  const { end, exit } = await turn.take();
  const { conclusion, halt, outage } = upshotOf(turn, end, exit);

  // A memory may unpack well, and still be more than the program or its model can use.
  const gotNowhere = halt && end.kind !== 'halted' && session.entries.findLast(isStep) === lastStep;
  if (gotNowhere && wasRemembered) return takeTurn(parts, false);

  await turn.ownCalls.endTurn(conclusion, turn.watchdog.msUncounted());
  if (!halt && (end.kind === 'said' || end.kind === 'concluded')) memory.holds(turn.mail.known);
  await memory.save();
  if (outage) throw outage;
  return halt ?? null;
}
