import type { Spend } from './budget.ts';

export interface CheckResult {
  command: string;
  /** `flaky` failed once and then passed. */
  result: 'passed' | 'flaky' | 'failed';
  ms: number;
}

/** What Drover saw when it ran the checks on one commit. */
export interface Evidence {
  sha: string;
  checks: CheckResult[];
}

export type Verification = 'passed' | 'failed' | 'not_run';

/** Only checks that all ran on this very commit, and all passed, verify it. */
export function verificationOf(evidence: Evidence | null, sha: string): Verification {
  if (evidence?.sha !== sha || evidence.checks.length === 0) return 'not_run';
  return evidence.checks.some((check) => check.result === 'failed') ? 'failed' : 'passed';
}

/** What the agent says about its work. */
export interface Report {
  summary: string;
  title: string | null;
  /** The repository's pull request template, filled in. */
  template: string | null;
  /** Answers to review threads. */
  replies: { thread: string; body: string }[];
}

/** Something in a pull request that makes its passing checks say less. */
export interface Caution {
  kind: 'removed_tests' | 'skipped_tests' | 'changed_checks';
  path: string;
  /** Tests' names, lines or keys in that file. */
  details: string[];
}

export interface Delivery {
  sha: string;
  /** Where the branch was before the push, if it existed. */
  previousSha: string | null;
  base: string;
  title: string;
  /** The repository's pull request template, filled in if the agent did that. */
  template: string | null;
  evidence: Evidence;
  /** For the whole pull request. `more` counts the cautions, or the details of one, that were left out. */
  cautions?: { shown: (Caution & { more: number })[]; more: number };
}

export interface ApprovalRequest {
  /** Names exactly what is allowed, content included. */
  grant: string;
  action: 'change' | 'delete' | 'push' | 'run' | 'call';
  /** A path, the branch or suspected secret to push, a shell command, or a tool's name and arguments. */
  subject: string;
}

export type FailureCode =
  | 'bad_settings'
  | 'clone_failed'
  | 'sandbox_failed'
  | 'setup_failed'
  | 'hook_failed'
  | 'model_failed'
  | 'agent_failed'
  | 'agent_stalled'
  | 'step_limit'
  | 'time_limit'
  | 'checks_failed'
  | 'work_rejected'
  | 'push_failed'
  | 'pull_request_failed'
  | 'internal_error';

export interface Failure {
  code: FailureCode;
  message: string;
  /** What a person should do about it. */
  fix: string;
  output: string | null;
}

/** How a run ended. */
export type Outcome =
  | { kind: 'delivered'; delivery: Delivery; report: Report }
  /** The agent finished with nothing to push. */
  | { kind: 'unchanged'; report: Report }
  | { kind: 'verified'; evidence: Evidence }
  | { kind: 'asked'; question: string }
  | { kind: 'planned'; plan: string }
  /** `diff` is the start of what finished work would change, where that may be shown. */
  | { kind: 'needs_approval'; requests: ApprovalRequest[]; diff?: string }
  /** `need` is the room that the next model call requires. */
  | { kind: 'over_budget'; need: Spend }
  | { kind: 'failed'; failure: Failure };

export function failed(code: FailureCode, message: string, fix: string, output: string | null = null) {
  return { kind: 'failed', failure: { code, message, fix, output } } as const satisfies Outcome;
}

export interface PlanStep {
  text: string;
  status: 'pending' | 'in_progress' | 'done';
}

/** An issue that the agent wants filed in the backlog. */
export interface FollowUp {
  title: string;
  description: string;
}

/** What a run is doing now. */
export interface Progress {
  stage: 'preparing' | 'working' | 'verifying' | 'pushing';
  /** The agent's checklist, once this run has changed it. */
  plan: PlanStep[] | null;
  /** All that the conversation has asked for so far, in order. */
  followUps?: FollowUp[];
  /** The hosts that the gateway has refused in this run, latest last. */
  refusedHosts?: string[];
  /** The commands of the checks that have failed in this run, whether or not the agent then repaired them. */
  failedChecks?: string[];
  /** What the operator should change, though the run goes on. */
  warnings?: string[];
  /** The model whose `max_concurrent_calls` the run has been waiting on for a while. */
  busyModel?: string;
  /** The outage that the run is waiting out. */
  outage: { message: string; since: number } | null;
}
