import type { SandboxSettings } from '../settings.ts';
import type { AgentProgram } from './agent.ts';
import type { Mirror } from './git.ts';
import type { Cutoffs, Leftover } from './leftover.ts';
import type { Sandbox } from './sandbox.ts';

/** The head of a repository's base branch, which alone may supply a Dockerfile. */
export interface BuildContext {
  mirror: Pick<Mirror, 'treeOf' | 'readFile' | 'archive'>;
  baseSha: string;
}

/** What setup made of one commit of the base branch. */
export interface Environment {
  commit: string;
  /** A digest of the files that setup reads. */
  inputs: string;
  /** The hosts that setup reached, and the files that it left for git to ignore, in this and all that it was built on. */
  hosts: string[];
  strays: string[];
  /** How many runs of setup it holds, one on top of another. */
  depth: number;
}

export interface CachedEnvironment extends Environment {
  /** Null records that setup did more than a snapshot can hold. */
  snapshot: string | null;
}

/** The environments that differ in nothing but their commits. */
export interface EnvironmentCache {
  key: string;
  /** Names the engine that holds them. */
  place: string;
  /** Newest first, and never one that is partly saved. */
  list(): Promise<CachedEnvironment[]>;
}

export interface SandboxRequest {
  settings: Omit<SandboxSettings, 'env'>;
  /** With Drover's own non-interactive and proxy settings, the whole environment of every command. */
  env: Record<string, string>;
  context: BuildContext;
  /** The files to start with, in place of an empty workspace. If it is gone, `open` throws `SandboxLost`. */
  snapshot?: string | null;
  program?: AgentProgram;
  /** Labels the container. */
  runId: string;
  /** Told of slow work, such as building the image, in a line fit for a person. */
  onProgress(line: string): void;
  /** Aborting closes the sandbox, and calls in flight reject with the signal's reason. */
  signal: AbortSignal;
}

/** A sandbox as its opener holds it. Agents get only the plain `Sandbox`. */
export interface CacheableSandbox extends Sandbox {
  /** Adds its files to the cache with that key. Returns null, or why they are not all that setup made. */
  cacheAs(key: string, environment: Environment): Promise<string | null>;
}

export interface Sandboxes {
  /**
   * Resolves once its services are healthy. Throws an `Outage` when the engine is down, and a `Refusal` when an image
   * cannot be had or started.
   */
  open(request: SandboxRequest): Promise<CacheableSandbox>;
  /**
   * For sandboxes with these images and variables, and a setup that `recipe` describes. Null if their kind has no
   * cache. Fails as `open` does.
   */
  cache(request: SandboxRequest, recipe: unknown): Promise<EnvironmentCache | null>;
  /** What sandboxes of this kind have left, whichever process opened them. */
  leftovers(kind: SandboxSettings['kind'], cutoffs: Cutoffs): AsyncIterable<Leftover>;
}
