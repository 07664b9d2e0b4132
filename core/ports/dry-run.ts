import type { Refusal } from '../errors.ts';
import type { EntryOf } from '../run/journal.ts';

/**
 * The stages of a run on a repository's base branch, with no agent and nothing stored. Call them in this order. Each
 * throws a `Refusal` when it fails, and does not wait out an outage.
 */
export interface DryRun {
  /** Fetches the base, with its submodules and LFS files. */
  fetch(signal: AbortSignal): Promise<{ base: string; baseSha: string }>;
  /** Builds the image, and starts a sandbox and its services. */
  openSandbox(signal: AbortSignal): Promise<void>;
  /** Prepares a sandbox as for an agent. `servers` has the number of tools of each MCP server that runs in it. */
  setUp(signal: AbortSignal): Promise<{ hosts: string[]; servers: Map<string, number | Refusal> }>;
  verify(signal: AbortSignal): Promise<EntryOf<'check'>['data'][]>;
  /** The hosts that the gateway has refused so far. */
  refusedHosts(): string[];
}
