/** What lies between the driver, which all other agents share, and the protocol of one of them. */

import type { ToolDefinition } from '../../../core/ports/model.ts';
import type { Sandbox, SandboxProcess } from '../../../core/ports/sandbox.ts';
import type { ImageRef, ToolResult } from '../../../core/run/journal.ts';
import type { ModelSettings } from '../../../core/settings.ts';

/** The text says where in the sandbox the images are too, for an agent that cannot be handed them. */
export interface Letter {
  text: string;
  images: { mediaType: ImageRef['mediaType']; base64: string }[];
}

/** A call of one of the agent's own tools, under the name that Drover's tool for the same job has. */
export interface OwnCall {
  id: string;
  tool: string;
  input: unknown;
  /** The shell command that it runs, if it does. */
  command?: string;
}

/** The model as the sandbox sees it. `key` is worth nothing outside. */
export interface ModelAccess extends Pick<ModelSettings, 'name' | 'api' | 'contextWindow'> {
  /** It ends in `/v1`. */
  url: string;
  key: string;
}

/** What the driver does for an adapter during one turn. Once the turn is over, it answers only when the program has gone. */
export interface Stage {
  readonly sandbox: Sandbox;
  /** For the agent's own files, outside the workspace. It holds nothing but `Adapter.memory`. */
  readonly folder: string;
  readonly guidance: string;
  readonly model: ModelAccess;
  /** Drover's tools, which judge and record their own calls. */
  readonly tools: {
    definitions: ToolDefinition[];
    /** `mcp` under it is an MCP server, and the name of a tool takes that tool's arguments by POST. */
    url: string;
    use(name: string, json: string): Promise<ToolResult>;
  };
  /** Starts `agent.command`, or else `pinned`. The driver stops it. */
  start(pinned: string | null, env: Record<string, string>): Promise<SandboxProcess>;
  /** Shows that the agent is alive. `output` is whatever it printed that is no part of its protocol. */
  heard(output?: string): void;
  /** Whether the call may go ahead. The agent is told the reason for a no. */
  permit(call: OwnCall): Promise<boolean>;
  /** Records a call that is over, with what it did to the files. */
  record(call: OwnCall, result: ToolResult): Promise<void>;
}

export interface Dialogue {
  /** By which the agent will find this conversation again in its memory. */
  readonly sessionId: string | null;
  /** Resolves with the agent's last words when it ends its turn. */
  prompt(letter: Letter): Promise<string>;
  /** Hands a letter to the turn in progress. The driver sees for itself whether it was read. */
  steer?(letter: Letter): void;
  /** For an agent that reports its steps late, or not at all. The model is called once this is done. */
  beforeModelCall?(): Promise<void>;
}

export interface Adapter {
  /** The folder under `Stage.folder` in which the agent stores its conversations, if it does. */
  readonly memory: string | null;
  /** Takes up the conversation with that id, or begins one. */
  open(stage: Stage, sessionId: string | null): Promise<Dialogue>;
}

/** The agent has failed, or broken its protocol. The message goes on from its name: "sent a line that is too long". */
export class AgentError extends Error {}

/** The program has ended in the middle of its work. Its exit says why. */
export class ProgramEnded extends Error {}
