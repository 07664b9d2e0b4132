import type { HiddenCheck } from '../eval/result.ts';
import type { Origin, TreeFile } from '../run/replay.ts';
import type { RepoSettings } from '../settings.ts';

export interface Examination {
  /** Its `setup` and `checks` are the ones that run. Its `url` is not used when the origin is files. */
  repo: RepoSettings;
  origin: Origin;
  /** As `git apply` takes it. */
  patch: string | null;
  /** Laid over the result, in place of whatever is at their paths. */
  hidden: TreeFile[];
}

/**
 * Runs checks in a clean sandbox, by the same steps that grade a trial, but in this process and with nothing stored.
 * A check that fails is a result. Throws a `Refusal` if the commit cannot be fetched, the patch does not apply, setup
 * fails on the origin, or a service is out.
 */
export type RunHiddenChecks = (examination: Examination, signal: AbortSignal) => Promise<HiddenCheck[]>;
