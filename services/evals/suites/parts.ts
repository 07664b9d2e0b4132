import type { Mirror } from '../../../core/ports/git.ts';
import type { RunHiddenChecks } from '../../../core/ports/hidden-checks.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import type { Redact } from '../../../support/redact.ts';
import type { Examination } from '../../onboarding/doctor/examination.ts';

/** What it takes to make cases and to try them. */
export interface SuiteParts {
  repos: readonly RepoSettings[];
  mirror(repo: RepoSettings): Mirror;
  runChecks: RunHiddenChecks;
  /** Shows progress, and what becomes of each case. */
  exam: Examination;
  redact: Redact;
  interrupted: AbortSignal;
}

/** How a change becomes a case. */
export interface Recipe {
  /** The suite's folder, which is made if it is not there. */
  suite: string;
  /** The hidden check, in place of the workflow's checks. `{files}` and `{folders}` stand for the change's own tests. */
  test?: string;
  /** Globs of the test files to run, where their names do not say so or only some are wanted. */
  testFiles?: string[];
  /** How many times the checks must fail before the change and pass after it. */
  repeat: number;
}
