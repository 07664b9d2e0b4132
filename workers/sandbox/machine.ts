import type { Readable, Writable } from 'node:stream';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import type { Environment, Sandboxes, SandboxRequest } from '../../core/ports/sandboxes.ts';
import type { SupervisedSandbox } from './supervised-sandbox.ts';

const MAX_STDERR_CHARACTERS = 4_000;

/** A place where a supervisor has been started. */
export interface Machine {
  fromSupervisor: Readable;
  toSupervisor: Writable;
  stderr: StderrTail;
  workspace: string;
  home: string;
  tmp: string;
  /** What commands inherit from the image or the host. */
  env: Record<string, string>;
  /** It starts with the files of an earlier machine. */
  isRestored?: boolean;
  /** Aborts, with the reason, if it becomes unfit for use while its supervisor lives. */
  broken?: AbortSignal;
  startServices?(sandbox: SupervisedSandbox): Promise<void>;
  cacheAs?(sandbox: SupervisedSandbox, key: string, environment: Environment): Promise<string | null>;
  /** Ends every process and removes every file. */
  stop(): Promise<void>;
}

export interface Machines {
  start(request: SandboxRequest): Promise<Machine>;
  cache?: Sandboxes['cache'];
  leftovers(cutoffs: Cutoffs): AsyncIterable<Leftover>;
}

/** How an agent finds its program. */
export function programVariables(folder: string, node: string): Record<string, string> {
  return { DROVER_PROGRAM: folder, DROVER_NODE: node };
}

/** The last that a program wrote. A supervisor uses its standard error only when it fails. */
export class StderrTail {
  #text = '';

  get text(): string {
    return this.#text.trim();
  }

  append(chunk: Buffer): void {
    this.#text = (this.#text + chunk.toString()).slice(-MAX_STDERR_CHARACTERS);
  }
}
