import type { PlannedTrial } from '../../../core/eval/plan.ts';
import type { EvaluationResults, TrialResult } from '../../../core/eval/result.ts';
import type { Infrastructure } from '../../../core/eval/standing.ts';
import type { Contender } from '../../../core/eval/variants.ts';
import type { Clock } from '../../../core/ports/clock.ts';
import type { Queue } from '../../../core/ports/queue.ts';
import type { RunStore } from '../../../core/ports/store.ts';
import type { TrialRun, TrialStore } from '../../../core/ports/trial-store.ts';

/** Is told how an evaluation is going. */
export interface Onlooker {
  began(trial: PlannedTrial): void;
  /** Several times a second, for each trial in hand. */
  saw(trial: PlannedTrial, run: TrialRun, isPaused: boolean): void;
  retrying(trial: PlannedTrial, setback: Infrastructure): void;
  /** A trial that the cap or an interruption cut short ends too, and may begin again. */
  ended(trial: TrialResult, results: EvaluationResults): void;
}

export interface EvaluationParts {
  store: TrialStore;
  runs: Pick<RunStore, 'journal' | 'isPaused'>;
  queueFor(contender: Contender): Pick<Queue, 'dispatch'>;
  /** How many trials may be in hand at once, as things stand. */
  width(): Promise<number>;
  /** Lets this process's workers record the steps that they are taking, and ends them. */
  closeWorkers(): Promise<void>;
  clock: Clock;
  onlooker: Onlooker;
}
