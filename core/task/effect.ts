import type { Issue, Role } from '../issue.ts';
import type { MergeResult, PullRequestContent } from '../ports/forge.ts';
import type { Activity } from '../ports/sessions.ts';
import type { PullRequest } from '../pull-request.ts';

/** The key of the status comment. It follows from the workflow, so the comment can be found with no record of it. */
export function statusKey(mark: string): string {
  return `status-${mark}`;
}

/**
 * An end state that Drover owes the outside world. It is saved with the task before it is tried, and stays until it
 * has been reached. A newer effect with the same key replaces an older one.
 */
export type Effect = { key: string } & (
  | { service: 'board'; kind: 'comment'; body: string }
  | { service: 'board'; kind: 'activity'; session: string; activity: Activity }
  | { service: 'board'; kind: 'receipt'; commentId: string }
  | { service: 'board'; kind: 'column'; role: Role }
  | { service: 'board'; kind: 'link'; url: string; title: string }
  | { service: 'board'; kind: 'follow_up'; title: string; description: string; labels?: string[] }
  | { service: 'forge'; kind: 'open'; repoUrl: string; content: PullRequestContent }
  | ({ service: 'forge'; repoUrl: string; number: number } & PullChange)
  | { service: 'notify'; kind: 'notify'; text: string }
);

export type PullChange =
  | { kind: 'section'; section: string }
  | { kind: 'reply'; thread: string | null; body: string }
  | { kind: 'request_review'; handles: string[] }
  | { kind: 'merge'; headSha: string; wasQueued: boolean }
  | { kind: 'close' };

/** Effects reach each service in order. One service's trouble does not hold up another's. */
export type Service = Effect['service'];

export type EffectResult =
  | { kind: 'done' }
  | { kind: 'moved'; issue: Issue }
  | { kind: 'filed'; issue: Issue }
  | { kind: 'opened'; pull: PullRequest }
  | { kind: 'merge'; result: MergeResult }
  /** The effect is still owed. */
  | { kind: 'postponed'; message: string; retryAt: number }
  /** The effect is given up. */
  | { kind: 'refused'; message: string; fix: string };
