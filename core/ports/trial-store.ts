import type { Spend } from '../run/budget.ts';
import type { Outcome, Progress } from '../run/outcome.ts';
import type { RunSpec } from '../run/spec.ts';

/** A trial has one run for each: the agent's, and then that of the hidden checks. */
export type Stage = 'work' | 'grading';

export function runIdOf(trialId: string, stage: Stage): string {
  return `${trialId}-${stage}`;
}

export interface TrialRun {
  id: string;
  stage: Stage;
  /** Null until a worker takes it. */
  progress: Progress | null;
  ended: boolean;
  /** Null for a run that has not ended, or that was stopped. */
  outcome: Outcome | null;
}

export interface StoredTrial extends Record<Stage, TrialRun | null> {
  spent: Spend;
}

/**
 * The trials that are not finished. A trial's id is its runs' `taskId`, but it is in no list of tasks, so control, the
 * views and the reports never meet it. One that nobody has loaded for `retention.days` is released.
 */
export interface TrialStore {
  /**
   * Stores a run for a worker to claim. Unlike a task's, one that has ended or was stopped is opened again under the
   * new spec, and goes on as it would after a crash. So a trial that was cut short has the same limits as any other.
   */
  open(spec: RunSpec): Promise<void>;
  load(trialId: string): Promise<StoredTrial>;
  /** Ends the run where it stands, and takes it from its worker. */
  stop(runId: string): Promise<void>;
  /** A file that one of its runs has kept. */
  file(trialId: string, name: string): Promise<string | null>;
  /** Deletes its runs, files and checkpoint. */
  release(trialId: string): Promise<void>;
  /** Adds to what an evaluation has spent, and returns the total. The amount may be negative, or nothing. */
  charge(evaluation: string, spend: Spend): Promise<Spend>;
}
