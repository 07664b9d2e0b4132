import type { AgentEvent, Conclusion, JournalEntry, Route, ToolResult } from '../run/journal.ts';
import type { ApprovalRequest, Outcome } from '../run/outcome.ts';
import type { Action } from '../run/permissions.ts';
import type { RunSpec } from '../run/spec.ts';
import type { SecretRef } from '../settings.ts';
import type { Model, ModelReply, ModelRequest, ToolCall } from './model.ts';
import type { Sandbox } from './sandbox.ts';

/** A limit, an action that needs approval, or an agent that gets nowhere, ends the run. */
export type Halt = Extract<Outcome, { kind: 'over_budget' | 'needs_approval' | 'failed' }>;

/** `reason` is for the model. */
export type Permit =
  { kind: 'allowed' } | { kind: 'denied'; reason: string } | Extract<Halt, { kind: 'needs_approval' }>;

/** A model call that has still to be paid for. */
export interface MeteredCall {
  model: Pick<Model, 'name' | 'price' | 'contextWindow' | 'slots'>;
  /** Estimated, and rather too many than too few. */
  inputTokens: number;
  /** Fails as `Model.complete` does. */
  perform(maxOutputTokens: number, signal: AbortSignal): Promise<ModelReply>;
}

/** A request for one model, with its size as for a `MeteredCall`. */
export interface Prompt extends Pick<ModelRequest, 'system' | 'messages' | 'tools'> {
  inputTokens: number;
  /** What to record together with the reply. */
  eventsFor?(reply: ModelReply): AgentEvent[];
}

/** A model call for which the session picks the model. */
export interface RoutedCall {
  role: Route['role'];
  /** It summarises the current thread, and is no part of it. */
  isSummary?: boolean;
  /** Called before each try, since an outage can be long and can change the model. Null makes no call. */
  promptFor(model: Model, route: Route): Promise<Prompt | null>;
}

export interface RepositoryFacts {
  base: string;
  /** Of the latest commits on the base, to show the convention. */
  subjects: string[];
  pullRequestTemplate: string | null;
}

/**
 * All that an agent may do. The session records each step, and enforces the run's limits. Its methods throw when the
 * run is stopped, paused or handed over, and an agent must let that error end `work`.
 */
export interface AgentSession {
  readonly spec: RunSpec;
  readonly repository: RepositoryFacts;
  readonly sandbox: Sandbox;
  /** Aborts when the run must end at once. */
  readonly signal: AbortSignal;
  /** The whole conversation, earlier runs included. It grows as steps are recorded. */
  readonly entries: readonly JournalEntry[];
  /** The part of `entries` that belongs to this run. */
  readonly runEntries: readonly JournalEntry[];
  /** The run before this one stopped short of an action, which a person has now approved. */
  readonly approvedAction: ApprovalRequest | null;
  /** What is left of the run's time. */
  msLeft(): number;
  /** The limit of steps or time that the run has reached. Each step looks for itself. */
  haltBeforeStep(): Promise<Halt | null>;
  /** Moves the inbox into the conversation. */
  takeNotes(): Promise<void>;
  hasNotes(): Promise<boolean>;
  /** A file that lasts as long as the conversation, on any machine: an `ImageRef`'s, or one that was kept with `keep`. */
  kept(name: string): Promise<Uint8Array | null>;
  keep(name: string, bytes: Uint8Array): Promise<void>;
  /** For a request that the worker makes. It must never reach the sandbox. */
  secret(ref: SecretRef): Promise<string>;
  /** Adds Drover's own words to the conversation. */
  remind(text: string): Promise<void>;
  record(event: AgentEvent): Promise<void>;
  /** Marks the steps and the agent's events that are recorded during `work` as this thread's. */
  inThread<Result>(thread: string, work: () => Promise<Result>): Promise<Result>;
  /** One step. It falls back or waits while a provider is down, and throws a provider's `Refusal`. */
  callModel(call: RoutedCall): Promise<Halt | null>;
  /** The model with this key in `spec.models`. */
  model(key: string): Promise<Model>;
  /**
   * One step, for an agent that makes its own requests: a single try, which takes nothing from the inbox. Such calls
   * may overlap each other and tool calls.
   */
  meter(call: MeteredCall): Promise<Halt | null>;
  /** Tries `work` until it throws no `Outage`, which people are shown meanwhile. */
  despiteOutages<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Judges an action by `permissions.tools` and `permissions.commands`. It spends an approval, if it needs one. */
  permit(action: Action): Promise<Permit>;
  /** One step. Its result is saved together with any change to the files, unless it is `readOnly`. */
  callTool(call: ToolCall, readOnly: boolean, run: () => Promise<ToolResult>): Promise<Halt | null>;
  /**
   * One step, for a call that the agent has run by itself, in `ms`. No limit refuses it, since it has happened. Returns
   * the result as it was saved, which says what was refused or could not be kept.
   */
  recordTool(call: ToolCall, readOnly: boolean, result: ToolResult, ms: number): Promise<ToolResult>;
  /** A tool awaits this before it acts on `host` from the worker, so that a crash does not make it act twice. */
  reachOut(host: string): Promise<void>;
  /**
   * Until the returned function is called, the sandbox's first connection after each tool call is recorded as
   * `reached_out` before it opens. Without this, that is so only during `callTool`.
   */
  watchConnections(): () => void;
}

/** What the sandboxes run on, in npm's words, such as `linux` and `arm64`. */
export interface Platform {
  os: string;
  cpu: string;
}

/** Files that an agent runs inside its sandbox. The sandbox for checks does not get them. */
export interface AgentProgram {
  /** Unique to the pinned contents, such as `codex-1.2.3`: what was stored under a name is used again unseen. */
  name: string;
  /** A folder on the worker's host. Asked for only when the sandboxes have no copy. */
  folder(onProgress: (line: string) => void, platform: Platform): Promise<string>;
}

export interface Agent {
  /**
   * In the agent's sandbox, `$DROVER_PROGRAM` is the path of its files, which are read-only in a container, and
   * `$DROVER_NODE` that of a `node` to run them with, whatever the image has.
   */
  readonly program?: AgentProgram;
  /** Works on from wherever the conversation stands, which may be a conclusion already. */
  work(session: AgentSession): Promise<Conclusion | Halt>;
}
