import type { Conclusion, JournalEntry, ToolResult } from '../run/journal.ts';
import type { Outcome } from '../run/outcome.ts';
import type { RunSpec } from '../run/spec.ts';
import type { ModelRequest, ToolCall } from './model.ts';
import type { Sandbox } from './sandbox.ts';

/** A limit, or an agent that gets nowhere, ends the run. */
export type Halt = Extract<Outcome, { kind: 'over_budget' | 'failed' }>;

export interface RepositoryFacts {
  base: string;
  /** Of the latest commits on the base, to show the convention. */
  subjects: string[];
  pullRequestTemplate: string | null;
}

/** All that an agent may do. The session records each step, and enforces the run's limits. */
export interface AgentSession {
  readonly spec: RunSpec;
  readonly repository: RepositoryFacts;
  readonly sandbox: Sandbox;
  /** The whole conversation, earlier runs included. It grows as steps are recorded. */
  readonly entries: readonly JournalEntry[];
  /** The part of `entries` that belongs to this run. */
  readonly runEntries: readonly JournalEntry[];
  /** What is left of the run's time. */
  msLeft(): number;
  /** Moves the inbox into the conversation. */
  takeNotes(): Promise<void>;
  hasNotes(): Promise<boolean>;
  /** Adds Drover's own words to the conversation. */
  remind(text: string): Promise<void>;
  /** One step. The inbox is taken before each try, and only then is `request` asked for. */
  callModel(request: () => Pick<ModelRequest, 'system' | 'messages' | 'tools'>): Promise<Halt | null>;
  /** One step. Its result is saved together with any change to the files, unless it is `readOnly`. */
  callTool(call: ToolCall, readOnly: boolean, run: () => Promise<ToolResult>): Promise<Halt | null>;
}

export interface Agent {
  /** Works on from wherever the conversation stands, which may be a conclusion already. */
  work(session: AgentSession): Promise<Conclusion | Halt>;
}
