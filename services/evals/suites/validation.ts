import type { EvalCase } from '../../../core/eval/case.ts';
import type { HiddenCheck } from '../../../core/eval/result.ts';
import type { SuiteParts } from './parts.ts';

/** Why a change makes no case, each as the end of a sentence. */
export const DEFECTS = {
  first_commit: 'it is the first commit',
  set_aside: 'its case has been set aside',
  no_tests: 'it changes no test to run',
  only_tests: 'it changes only tests and documents',
  too_large: 'it is too large',
  no_instruction: 'its message says nothing that an agent may be told',
  unusable_files: "its tests cannot be kept in a case's folder",
  passes_before: 'the checks pass without the solution',
  fails_after: 'the checks fail with the solution',
  flaky: 'the checks do not always give the same result',
  not_tried: 'the checks could not be run',
} as const;

export interface Defect {
  reason: keyof typeof DEFECTS;
  /** What the check in question printed, or another program. */
  output?: string;
}

/**
 * Shows that a case tells success from failure: `repeat` times, each in a new sandbox, its checks must fail untouched,
 * and pass at the first try with its solution if it has one. Throws a `Refusal` if they cannot be run.
 */
export async function defectOf(
  { runChecks, exam }: Pick<SuiteParts, 'runChecks' | 'exam'>,
  evalCase: EvalCase,
  repeat: number,
  signal: AbortSignal,
): Promise<Defect | null> {
  for (let round = 1; round <= repeat; round++) {
    const run = (patch: Uint8Array | null, expected: string) => {
      exam.log.info({}, `${evalCase.id} should ${expected}${repeat > 1 ? ` (${round} of ${repeat})` : ''}.`);
      return runChecks(evalCase, patch, signal);
    };
    const defect = (reason: Defect['reason'], check?: HiddenCheck): Defect => ({
      reason: round > 1 || check?.result === 'flaky' ? 'flaky' : reason,
      output: check && `$ ${check.command}\n${check.output}`,
    });

    const before = await run(null, 'fail untouched');
    const wavering = before.find(({ result }) => result === 'flaky');
    if (wavering || before.every(({ result }) => result === 'passed')) return defect('passes_before', wavering);
    if (!evalCase.solution) continue;
    const failing = (await run(evalCase.solution, 'pass with the solution')).find(({ result }) => result !== 'passed');
    if (failing) return defect('fails_after', failing);
  }
  return null;
}
