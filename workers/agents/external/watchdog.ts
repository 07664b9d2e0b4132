import type { AgentSession } from '../../../core/ports/agent.ts';
import type { Clock } from '../../../core/ports/clock.ts';
import { isStep } from '../../../core/run/journal.ts';

/** Longer than Claude Code lets a command run. */
export const STALL_MS = 15 * 60_000;

type Timed = Pick<AgentSession, 'runEntries' | 'msLeft'>;

/** Times what the session cannot: the agent's own doings, between one recorded step and the next. */
export class Watchdog {
  readonly #session: Timed;
  readonly #clock: Clock;
  #heardAt: number;
  #countedTo: number;
  #lastStep: unknown;

  constructor(session: Timed, clock: Clock) {
    this.#session = session;
    this.#clock = clock;
    this.#heardAt = clock.awake();
    this.#countedTo = this.#heardAt;
    this.#lastStep = session.runEntries.findLast(isStep);
  }

  heard(): void {
    this.#heardAt = this.#clock.awake();
  }

  /** The time that no step accounts for yet. */
  msUncounted(): number {
    const lastStep = this.#session.runEntries.findLast(isStep);
    if (lastStep !== this.#lastStep) this.#excuse();
    this.#lastStep = lastStep;
    return this.#clock.awake() - this.#countedTo;
  }

  /** An agent that waits for the model, perhaps through an outage, is neither silent nor using time. */
  alarm(isWaitingForModel: boolean): 'stalled' | 'out_of_time' | null {
    if (isWaitingForModel) this.#excuse();
    else if (this.msUncounted() >= this.#session.msLeft()) return 'out_of_time';
    return this.#clock.awake() - this.#heardAt >= STALL_MS ? 'stalled' : null;
  }

  #excuse(): void {
    this.heard();
    this.#countedTo = this.#heardAt;
  }
}
