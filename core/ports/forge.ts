import type { Account } from '../issue.ts';
import type { CiFailure, Feedback, OwnPullRequest, PullRequest } from '../pull-request.ts';

export interface PullRequestContent {
  branch: string;
  base: string;
  title: string;
  /** The whole body of a new pull request. It holds `section`, marked by `markSection`. */
  body: string;
  /** What replaces Drover's part of the body when the pull request exists already. */
  section: string;
  draft: boolean;
}

export type MergeResult =
  | { kind: 'merged' }
  /** In the forge's merge queue. */
  | { kind: 'queued' }
  /** It was in the merge queue, and the queue has turned it out. */
  | { kind: 'dequeued' }
  /** The forge has not yet worked out whether it can merge. */
  | { kind: 'undecided' }
  /** The head is no longer the commit that was asked for. */
  | { kind: 'head_moved' }
  /** Not allowed now. `why` is a sentence for the person who asked. */
  | { kind: 'blocked'; why: string };

/** The most pull requests that one call to `watch` takes. */
export const WATCH_BATCH = 50;

/**
 * One repository's pull requests. Every method throws an `Outage` or a `Refusal` when it fails, and every write
 * names an end state, so it is safe to repeat after a lost reply. Reads never return Drover's own comments.
 */
export interface Forge {
  /** Checks the credentials and the repository. Throws a `Misconfiguration` that says what to change. */
  connect(): Promise<void>;
  /** Whether the base, or else the default branch, takes only signed commits. False if the forge does not say. */
  requiresSignatures(base: string | null): Promise<boolean>;
  /**
   * Opens the branch's pull request, or replaces Drover's section in the one that is open, whose title and draft
   * state belong to people from then on.
   */
  ensurePullRequest(content: PullRequestContent): Promise<PullRequest>;
  /** Replaces Drover's section of a pull request in any state. */
  ensureSection(number: number, section: string): Promise<void>;
  /** The present state of each, at the cost of one cheap request. Those that do not exist are left out. */
  watch(numbers: readonly number[]): Promise<PullRequest[]>;
  /** For a store that has lost its data: those closed lately, and then all that are open, each oldest first. */
  ownPullRequests(): Promise<OwnPullRequest[]>;
  /** All of it, oldest first. */
  feedback(number: number): Promise<Feedback[]>;
  /** The details behind `pull.failingChecks`. */
  ciFailures(pull: PullRequest): Promise<CiFailure[]>;
  /** Posts once for each key: in an inline thread, or in the conversation when `thread` is null. */
  ensureReply(number: number, reply: { key: string; thread: string | null; body: string }): Promise<void>;
  /** Asks these people to look again, passing over any that the forge will not ask. */
  ensureReviewRequested(number: number, handles: readonly string[]): Promise<void>;
  /**
   * Merges exactly `headSha`, by a method that the repository allows or through its merge queue. One that
   * `wasQueued` is not queued again.
   */
  ensureMerged(number: number, headSha: string, wasQueued: boolean): Promise<MergeResult>;
  /** Closes it unless it has merged. */
  ensureClosed(number: number): Promise<void>;
}

/** A forge that Drover signs in to. */
export interface RemoteForge extends Forge {
  /** `mayChangeCi` is whether it may push changes to the files that define CI, or null if the forge does not say. */
  account(): Promise<Account & { mayChangeCi: boolean | null }>;
}

export interface LocalReview {
  verdict: 'approve' | 'request_changes';
  body: string;
  comments: { path: string; line: number; body: string }[];
}

/** A pull request on the local forge, with all that people see on it. */
export interface LocalPullRequest extends Pick<PullRequest, 'number' | 'url' | 'state' | 'headSha'> {
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
  reviews: Feedback[];
  replies: { thread: string | null; body: string }[];
}

/** The forge that keeps pull requests itself, so people read and review them through Drover. */
export interface LocalForge extends Forge {
  read(number: number): Promise<LocalPullRequest | null>;
  /** Adds a review by the operator. Throws a `Refusal` if it is not open, or a comment's file or line is not there. */
  submitReview(number: number, review: LocalReview): Promise<Feedback>;
}
