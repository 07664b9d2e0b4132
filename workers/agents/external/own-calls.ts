import { randomUUID } from 'node:crypto';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { Clock } from '../../../core/ports/clock.ts';
import { latestStretch } from '../../../core/run/circling.ts';
import type { Conclusion, ToolResult } from '../../../core/run/journal.ts';
import { failed } from '../../../core/run/outcome.ts';
import { clip } from '../../../core/text/markdown.ts';
import { nudgeIfCircling } from '../builtin/stalls.ts';
import type { OwnCall } from './adapter.ts';
import { END_OF_TURN } from './recap.ts';

const NAME_LENGTH = 200;
const RECORDED_LENGTH = 30_000;
/** A request is no step, but it may be recorded. */
const REQUESTS_PER_STEP = 4;
const READING = ['read', 'search'];
const EDITING = ['write', 'edit', 'apply_patch'];

const NOT_YET = 'Nothing was changed: no file may change until a person approves your plan. Propose it with `finish`.';

function withShortNames(call: OwnCall): OwnCall {
  return { ...call, id: call.id.slice(0, NAME_LENGTH), tool: call.tool.slice(0, NAME_LENGTH) };
}

/** Judges and records the calls of the agent's own tools. Their results are the agent's, so Drover's say is an aside. */
export class OwnCalls {
  wasLastRefused = false;
  readonly #session: AgentSession;
  readonly #clock: Clock;
  readonly #startedAt = new Map<string, number>();
  #lastRemark = '';
  #requests = 0;

  constructor(session: AgentSession, clock: Clock) {
    this.#session = session;
    this.#clock = clock;
  }

  async permit(call: OwnCall): Promise<boolean | Halt> {
    const { id, tool, input, command } = withShortNames(call);
    const session = this.#session;
    if (++this.#requests > REQUESTS_PER_STEP * session.spec.limits.runSteps) {
      return failed('agent_failed', 'The agent kept asking for permission without acting.', 'The work is kept.');
    }
    const permit =
      session.spec.purpose === 'plan' && EDITING.includes(tool)
        ? ({ kind: 'denied', reason: NOT_YET } as const)
        : await session.permit({ callId: id, tool, input, command });
    if (permit.kind === 'needs_approval') return permit;
    if (permit.kind === 'denied') await session.remind(permit.reason);
    else this.#startedAt.set(id, this.#clock.awake());
    this.wasLastRefused = permit.kind === 'denied';
    return permit.kind === 'allowed';
  }

  /** A call that was not asked about is taken to have lasted `otherwiseMs`. */
  record(reported: OwnCall, result: ToolResult, otherwiseMs: number): Promise<void> {
    const call = withShortNames(reported);
    const startedAt = this.#startedAt.get(call.id);
    this.#startedAt.delete(call.id);
    return this.#record(call, result, startedAt === undefined ? otherwiseMs : this.#clock.awake() - startedAt);
  }

  /** The limit that the run has reached, or the circle that the agent is stuck in. */
  async halt(): Promise<Halt | null> {
    const session = this.#session;
    const stretch = latestStretch(session.runEntries);
    return (await session.haltBeforeStep()) ?? nudgeIfCircling({ session, isSubAgent: false }, stretch);
  }

  /** Saves the files as the program left them. If they cannot be saved, the conclusion is dropped. */
  endTurn(conclusion: Conclusion | undefined, ms: number): Promise<void> {
    this.#lastRemark = '';
    const call = { id: `drover-${randomUUID()}`, tool: END_OF_TURN, input: {} };
    return this.#record(call, { output: 'The program has stopped.', isError: false, conclusion }, ms);
  }

  async #record({ id, tool, input }: OwnCall, result: ToolResult, ms: number): Promise<void> {
    const session = this.#session;
    const json = clip(JSON.stringify(input), RECORDED_LENGTH);
    const call = { id, name: tool, arguments: json };
    const output = clip(result.output, RECORDED_LENGTH);
    const saved = await session.recordTool(call, READING.includes(tool), { ...result, output }, ms);
    const remark = saved.output.slice(output.length).trim();
    // Each of these would be said again after every step.
    if (remark && remark !== this.#lastRemark) await session.remind(remark);
    this.#lastRemark = remark;
  }
}
