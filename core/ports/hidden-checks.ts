import type { EvalCase } from '../eval/case.ts';
import type { HiddenCheck } from '../eval/result.ts';

/** As much of a case as it takes to run its checks. */
export type Checkable = Pick<EvalCase, 'start' | 'setup' | 'setupInputs' | 'checks' | 'hidden'>;

/**
 * Runs a case's checks in a clean sandbox: on its start, with `patch` if there is one, and the hidden files on top.
 * The steps are those that grade a trial, taken in this process with nothing stored. A check that fails is a result.
 * Throws a `Refusal` if the commit cannot be fetched, the patch does not apply, setup fails on the start itself, or a
 * service is out.
 */
export type RunHiddenChecks = (
  checkable: Checkable,
  patch: Uint8Array | null,
  signal: AbortSignal,
) => Promise<HiddenCheck[]>;
