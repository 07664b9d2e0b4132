import type { Person } from './issue.ts';

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  headSha: string;
  /** The head of the base branch, as far as the forge has noticed. */
  baseSha: string;
  /** True only once the forge has found a conflict with the base. */
  conflicted: boolean;
  /** Names of the check runs and commit statuses that have failed on `headSha`, sorted. */
  failingChecks: string[];
  /** Opaque. It changes whenever there may be new feedback. */
  feedbackRevision: string;
}

/** A pull request whose body has Drover's section for an issue. */
export interface OwnPullRequest extends Pick<PullRequest, 'number' | 'url' | 'state' | 'headSha'> {
  issueId: string;
  /** Of the workflow that opened it. */
  mark: string;
  branch: string;
  base: string;
  title: string;
  section: string;
}

export interface CiFailure {
  name: string;
  /** The step that failed, where the service has steps. */
  step: string | null;
  url: string | null;
  /** The part of the log that shows the failure, at most a few thousand characters. Empty if there is no log. */
  log: string;
  /** A check of the same name fails on the head of the base branch too. */
  failsOnBase: boolean;
}

export interface InlineComment {
  /** What `ensureReply` takes to answer in this comment's thread. */
  thread: string;
  path: string;
  line: number | null;
  hunk: string;
  body: string;
}

/** Something said on a pull request by anyone but Drover. A review appears once it is submitted, and whole. */
export type Feedback = { id: string; author: Person; body: string; createdAt: number } & (
  | { kind: 'comment' }
  | { kind: 'review'; verdict: 'approve' | 'request_changes' | 'comment'; comments: InlineComment[] }
);

const SECTION_START = '<!-- drover:start -->';
const SECTION_END = '<!-- drover:end -->';

/** Drover finds its own markers by plain search, so not even code may hold one. */
export function withoutMarkers(text: string): string {
  return text.replace(/<!--(?=\s*\/?drover)/gi, '<!\u200b--');
}

/** Marks text as Drover's own part of a pull request's body. */
export function markSection(text: string): string {
  return `${SECTION_START}\n${withoutMarkers(text).trim()}\n${SECTION_END}`;
}

/** Replaces Drover's part of a body and keeps the rest. If a person removed the part, it goes at the end. */
export function replaceSection(body: string, text: string): string {
  const end = body.indexOf(SECTION_END, Math.max(0, body.indexOf(SECTION_START)));
  const start = end < 0 ? -1 : body.lastIndexOf(SECTION_START, end);
  if (start < 0) return [body.trimEnd(), markSection(text)].filter(Boolean).join('\n\n');
  return body.slice(0, start) + markSection(text) + body.slice(end + SECTION_END.length);
}

/** Drover's part of a body, which is empty if there is none. */
export function sectionOf(body: string): string {
  return body.split(SECTION_START)[1]?.split(SECTION_END)[0] ?? '';
}

/** Ends the section, so that the pull request can be traced to its issue with no record of either. */
export function originMarker(issueId: string, mark: string): string {
  return `<!-- issue: ${issueId} workflow: ${mark} -->`;
}

export function originIn(section: string): Pick<OwnPullRequest, 'issueId' | 'mark'> | null {
  const [, issueId, mark] = /<!-- issue: ([\w.-]+) workflow: (\w+) -->\s*$/.exec(section) ?? [];
  return issueId && mark ? { issueId, mark } : null;
}
