import type { Comment, Issue, Role } from '../issue.ts';
import type { CiFailure, Feedback, OwnPullRequest, PullRequest } from '../pull-request.ts';
import type { Spend, SpendLimit, Spent, Usage } from '../run/budget.ts';
import type { ApprovalRequest, Delivery, Evidence, Failure, Outcome, PlanStep, Progress } from '../run/outcome.ts';
import type { Command } from '../text/commands.ts';
import type { Effect, Service } from './effect.ts';
import type { History } from './history.ts';
import type { TaskSession } from './show-session.ts';

/** Where a card is. `unmapped` also covers one that is deleted, out of scope, or lacks a required label. */
export type Position = Role | 'unmapped';

/** Why a run is wanted. */
export type Cause = 'person' | 'ci' | 'conflict';

/** What keeps a queued task from being dispatched. */
export type Hold = { kind: 'blocked'; by: string[] } | { kind: 'day_budget' };

/** What a waiting task needs a person for. */
export type Wait =
  | { kind: 'question' }
  | { kind: 'plan_approval' }
  | { kind: 'approval'; requests: ApprovalRequest[] }
  | { kind: 'budget'; limit: SpendLimit; need: Spend; cause: Cause }
  | { kind: 'no_changes' }
  | { kind: 'round_limit' }
  | { kind: 'pull_request_closed' }
  | { kind: 'records_lost' }
  | { kind: 'failure'; failure: Omit<Failure, 'output'> };

export type StopReason =
  'not_started' | 'command' | 'card_moved' | 'not_allowed' | 'unvouched' | 'withdrawn' | 'nothing_to_merge';

export type State =
  /** With no hold, its run waits for a slot. `need` is the budget that it must find room for. */
  | { phase: 'queued'; cause: Cause; need: Spend; hold: Hold | null }
  /** Once its run has delivered, it stays here until the pull request shows the result. `answer` is told then. */
  | { phase: 'running'; cause: Cause; answer: string | null }
  | { phase: 'waiting'; wait: Wait }
  | { phase: 'review' }
  | { phase: 'merging'; headSha: string; wasQueued: boolean; blocker: string | null; tries: number; tryAt: number }
  | { phase: 'stopped'; reason: StopReason }
  | { phase: 'done' }
  | { phase: 'canceled' };

export type Phase = State['phase'];

export interface TaskPull extends Pick<PullRequest, 'number' | 'url' | 'state' | 'headSha'> {
  /** When Drover first knew of this head. */
  headSince: number;
  /** Heads that Drover's own pushes replaced since the forge last showed the present one. */
  replacedHeads: string[];
  /** What has already been acted on or said, so that it is not again. */
  handled: string[];
  /** A digest of the section last written to the body. */
  section: string;
}

/** The task's work in one repository, on one branch. */
export interface Work {
  repoUrl: string;
  branch: string;
  /** What was pushed. The first summary describes the pull request, and later ones the rounds. */
  pushed: (Omit<Delivery, 'evidence'> & { summaries: { sha: string; text: string }[] }) | null;
  evidence: Evidence | null;
  pull: TaskPull | null;
}

/** The run that is queued or in progress. */
export interface ActiveRun {
  id: string;
  /** The number that the next note had, and the pull request's head, at its dispatch. */
  firstNote: number;
  head: string | null;
  /** A digest of the settings and labels that its spec was made from. */
  basis: string;
  /** People have been notified of an outage that it met. */
  outageTold: boolean;
}

/** The title and description that the agent may read. Strangers' edits from `vouchedAt` on are not in them. */
export interface Admitted extends Pick<Issue, 'title' | 'description'> {
  vouchedAt: number;
}

/** What the agent was not given, because it came from people who may not steer. */
export interface Withheld {
  /** `gist` is enough of the comment to know a quotation of it. */
  comments: { id: string; gist: string }[];
  /** Whose writing in the title or the description. */
  writer?: string;
  /** Identifiers of linked issues. */
  relatives?: string[];
}

/** Drover's record of one issue. Only `decide` and `settle` change it, but for what hindsight adds to its history. */
export interface Task {
  state: State;
  card: {
    /** As Drover last accounted for it. */
    position: Position;
    updatedAt: number;
    /** The role that Drover last gave it. */
    placed: Role | null;
    /** How far the board's clock is ahead of Drover's, at least. */
    clockLead: number | null;
    /** The `entryOf` the move that Drover last judged. */
    entry?: string;
  };
  /** Only on a board that gives provenance. */
  admitted?: Admitted;
  withheld?: Withheld;
  /** A digest of the title and description that the agent knows. */
  brief: string;
  runs: string[];
  run: ActiveRun | null;
  /** Runs in a row that no person asked for. */
  unaskedRuns: number;
  work: Work | null;
  /** How many of the issue's branches have been merged. */
  merges: number;
  /** Notes are numbered from 0 as they enter the inbox. `lastSteering` is the last one that calls for a run. */
  notes: { sent: number; lastSteering: number };
  /** What people on the pull request are owed once the agent has read note `note` and finished. */
  owed: { note: number; thread: string | null; reviewer: string | null }[];
  plan: PlanStep[];
  planApproved: boolean;
  /** What the gateway has refused, latest last. */
  refusedHosts: string[];
  /** Digests of the titles of the issues that the agent has filed. */
  followUps: string[];
  /** What people's words have brought the agent so far: characters of text, and images by their addresses' digests. */
  heard: { characters: number; images: string[] };
  grants: string[];
  /** What people set by command. `extraTokens` is on top of `budget.issue_tokens`. */
  overrides: { usd: number | null; extraTokens: number; model: string | null };
  /** Comments in a row that came right after one of Drover's, and when Drover last posted. */
  exchange: { count: number; spokeAt: number; answered: boolean };
  /** Digests of the status comment as last written. */
  status: { headline: string; body: string; at: number };
  session?: TaskSession;
  /** The latest answers to what was typed at `drover run`, which has no card to post them on. They count from 1. */
  replies?: { number: number; text: string }[];
  /** The `markOf` the workflow when the task began. */
  mark: string;
  /** How many keys have been made for new comments. */
  keysUsed: number;
  effects: Effect[];
  outages: Partial<Record<Service, { message: string; tries: number; retryAt: number }>>;
  /** Read it with `historyOf`, since a task may have been stored without one. */
  history?: History;
}

/** Something that a person said. */
export type Said =
  | { source: 'issue'; comment: Comment }
  | { source: 'pull_request'; feedback: Feedback }
  /** `approval` is the `approvalId` that was showing. The command is void once that is no longer waiting. */
  | { source: 'api'; id: string; command: Command; approval?: string };

/** `edited` marks a new wording of something that was said before. */
export type Incoming = Said & { edited: boolean };

export interface WatchedPull extends PullRequest {
  failures: CiFailure[];
}

/** What was found of a task whose records were lost. */
export interface Remains {
  pull: (OwnPullRequest & { repoUrl: string }) | null;
}

/** All that is stored about a task, read at one instant. */
export interface TaskRecord {
  /** Null until the first decision. */
  task: Task | null;
  issue: Issue;
  /** The issue has left the board, and `issue` is the last that was seen of it. */
  gone: boolean;
  pull: WatchedPull | null;
  remains: Remains | null;
  /**
   * The board, or the forge of the task's pull request, cannot be polled. Showing that on the card costs a write for
   * every task that it holds up, and another when it ends.
   */
  outage: { message: string; showsOnCard: boolean } | null;
  /** The operator has paused all runs. */
  paused: boolean;
  /** Not yet decided on, oldest first. */
  incoming: Incoming[];
  /** How many notes are in the inbox. */
  unread: number;
  /** Of `task.run`. `progress` is null until a worker takes it, and `outcome` until it ends. */
  progress: Progress | null;
  outcome: Outcome | null;
  /** That run's latest step, in one short line. */
  action?: string;
  /** A checkpoint holds work that is not pushed. */
  hasKeptWork: boolean;
  usage: Usage;
  spent: Spent;
}

export function newTask(mark: string): Task {
  return {
    state: { phase: 'stopped', reason: 'not_started' },
    card: { position: 'unmapped', updatedAt: 0, placed: null, clockLead: null },
    brief: '',
    runs: [],
    run: null,
    unaskedRuns: 0,
    work: null,
    merges: 0,
    notes: { sent: 0, lastSteering: -1 },
    owed: [],
    plan: [],
    planApproved: false,
    refusedHosts: [],
    followUps: [],
    heard: { characters: 0, images: [] },
    grants: [],
    overrides: { usd: null, extraTokens: 0, model: null },
    exchange: { count: 0, spokeAt: 0, answered: true },
    status: { headline: '', body: '', at: 0 },
    mark,
    keysUsed: 0,
    effects: [],
    outages: {},
  };
}

/** Its first decision is being made, and has not yet come to the card. */
export function isNew({ state, brief }: Task): boolean {
  return brief === '' && state.phase === 'stopped' && state.reason === 'not_started';
}

/** Drover has it in hand: it is neither stopped nor over. */
export function isLive(task: Task): boolean {
  return !['stopped', 'done', 'canceled'].includes(task.state.phase);
}

/** Names the plan or the requests that wait for an answer. Each comes from a run of its own. */
export function approvalId({ state, runs }: Task): string | null {
  const kind = state.phase === 'waiting' && state.wait.kind;
  return kind === 'approval' || kind === 'plan_approval' ? (runs.at(-1) ?? '') : null;
}

export function trackPull(
  { number, url, state, headSha }: Pick<PullRequest, keyof TaskPull & keyof PullRequest>,
  now: number,
): TaskPull {
  return { number, url, state, headSha, headSince: now, replacedHeads: [], handled: [], section: '' };
}

export function moveHead(pull: TaskPull, sha: string, now: number): void {
  if (sha === pull.headSha) return;
  pull.headSha = sha;
  pull.headSince = now;
}

export function openPull(task: Task): TaskPull | null {
  return task.work?.pull?.state === 'open' ? task.work.pull : null;
}

/** The pull request, while news of it can still change the task. */
export function pullToWatch({ state, work }: Task): { repoUrl: string; number: number } | null {
  const mayReopen = state.phase === 'waiting' && state.wait.kind === 'pull_request_closed';
  return work?.pull && (work.pull.state === 'open' || mayReopen)
    ? { repoUrl: work.repoUrl, number: work.pull.number }
    : null;
}
