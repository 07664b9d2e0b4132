import { Refusal } from '../../core/errors.ts';
import type { Agent } from '../../core/ports/agent.ts';
import type { Clock } from '../../core/ports/clock.ts';
import type { Git, Mirror } from '../../core/ports/git.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Model } from '../../core/ports/model.ts';
import type { Sandboxes } from '../../core/ports/sandboxes.ts';
import type { Leases } from '../../core/ports/store.ts';
import type { Failure, FailureCode } from '../../core/run/outcome.ts';
import type { RunSpec } from '../../core/run/spec.ts';
import type { AgentSettings, ModelSettings, RepoSettings, Secrets } from '../../core/settings.ts';
import type { Redact } from '../../support/redact.ts';
import type { Recorder } from './recorder.ts';

/** What a worker has to work with. It knows nothing of boards. */
export interface Equipment {
  agent(settings: AgentSettings): Promise<Agent>;
  sandboxes: Sandboxes;
  mirror(repo: RepoSettings): Mirror;
  standalone: Git['standalone'];
  model(settings: ModelSettings): Promise<Model>;
  leases: Leases;
  secrets: Secrets;
  redact: Redact;
  clock: Clock;
}

/** One run in one worker's hands. */
export interface Run extends Equipment {
  spec: RunSpec;
  recorder: Recorder;
  log: Log;
  /** Aborts when the run must end at once. */
  signal: AbortSignal;
  /** Aborts when the run should be handed over at the next step, since the worker is leaving or all runs are paused. */
  stopping: AbortSignal;
  /** Throws if the run should be handed over. Unlike `stopping`, it knows of a pause from the instant that it began. */
  mayGoOn(): Promise<void>;
}

/** Ends the run with a failure that a person must see to. */
export class RunFailure extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** Gives a refusal the code of the part of the run that it came from. */
export async function failingAs<Result>(code: FailureCode, part: () => Promise<Result>): Promise<Result> {
  try {
    return await part();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new RunFailure({ code, message: error.message, fix: error.fix, output: error.output ?? null });
  }
}
