/** The fields that Drover reads, all of which both Gitea and Forgejo send. Times are ISO 8601, to the second. */

export interface GiteaUser {
  /** Below 1 for the server's own stand-ins, such as a deleted account and the user of Actions. */
  id: number;
  login: string;
}

export interface GiteaRepository {
  id: number;
  owner: GiteaUser;
  created_at: string;
  archived: boolean;
  mirror: boolean;
  default_branch: string;
  permissions: { push: boolean };
  has_issues: boolean;
  has_pull_requests: boolean;
  /** Missing where issues are kept in another tracker. */
  internal_tracker?: object;
  default_merge_style: string;
  allow_squash_merge: boolean;
  allow_merge_commits: boolean;
  allow_rebase: boolean;
  allow_rebase_explicit: boolean;
  allow_fast_forward_only_merge: boolean;
}

export interface GiteaLabel {
  id: number;
  name: string;
}

export interface Posting {
  id: number;
  user: GiteaUser | null;
  body: string;
  created_at: string;
  updated_at: string;
}

export interface GiteaComment extends Posting {
  /** The issue's page. Empty for a comment on a pull request. */
  issue_url: string;
}

export interface GiteaIssue extends Posting {
  number: number;
  html_url: string;
  title: string;
  state: 'open' | 'closed';
  labels: GiteaLabel[];
  comments: number;
  /** Set when the issue is a pull request. */
  pull_request: object | null;
  repository: { id: number; name: string; full_name: string };
}

/** An entry in an issue's timeline. A description's edits leave none. */
export interface GiteaEvent extends Posting {
  type: string;
  /** For the type `label`, whose `body` is `1` if the label was added. Null once the label is deleted. */
  label: GiteaLabel | null;
}

interface Side {
  /** The branch's name. Unlike `ref`, it outlives the branch. */
  label: string;
  sha: string;
  repo_id: number;
  repo: GiteaRepository;
}

export interface GiteaPull extends Posting, Pick<GiteaIssue, 'number' | 'html_url' | 'title' | 'state'> {
  merged: boolean;
  /** Its title starts with one of the server's prefixes for work in progress. */
  draft: boolean;
  /** False for a conflict, but also for a draft, and for as long as the server is checking. */
  mergeable: boolean;
  merge_base: string;
  comments: number;
  /** How many reviews have been submitted. */
  review_comments?: number;
  /** In a list, `sha` trails the branch for a while after a push. */
  head: Omit<Side, 'repo'>;
  base: Side;
}

export interface GiteaReview extends Pick<Posting, 'id' | 'user' | 'body' | 'updated_at'> {
  state: 'APPROVED' | 'REQUEST_CHANGES' | 'COMMENT' | 'PENDING' | 'REQUEST_REVIEW' | '';
  dismissed: boolean;
  comments_count: number;
  /** When it was begun, despite the name. */
  submitted_at: string;
}

export interface GiteaReviewComment extends Posting {
  path: string;
  diff_hunk: string;
  /** The line in the new file, or 0. */
  position: number;
  /** The line in the old file, or 0. */
  original_position: number;
}

/**
 * The end of the second in which it was last changed. Until then it can change again and keep its `updated_at`, so only
 * a read that begins later is sure to hold all that this time stands for.
 */
export function settlesAt({ updated_at }: Pick<Posting, 'updated_at'>): number {
  return Date.parse(updated_at) + 1000;
}
