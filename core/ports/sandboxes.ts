import type { SandboxSettings } from '../settings.ts';
import type { AgentProgram } from './agent.ts';
import type { Cutoffs, Leftover } from './leftover.ts';
import type { Sandbox } from './sandbox.ts';

export interface SandboxRequest {
  settings: Omit<SandboxSettings, 'env'>;
  /** With Drover's own non-interactive and proxy settings, the whole environment of every command. */
  env: Record<string, string>;
  program?: AgentProgram;
  /** Labels the container. */
  runId: string;
  /** Told of slow work, such as building the image, in a line fit for a person. */
  onProgress(line: string): void;
  /** Aborting closes the sandbox, and calls in flight reject with the signal's reason. */
  signal: AbortSignal;
}

export interface Sandboxes {
  /** Throws an `Outage` when the engine is down, and a `Refusal` when the image cannot be had or started. */
  open(request: SandboxRequest): Promise<Sandbox>;
  /** What sandboxes of this kind have left, whichever process opened them. */
  leftovers(kind: SandboxSettings['kind'], cutoffs: Cutoffs): AsyncIterable<Leftover>;
}
