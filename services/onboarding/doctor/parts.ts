import type { RemoteBoard } from '../../../core/ports/board.ts';
import type { DryRun } from '../../../core/ports/dry-run.ts';
import type { RemoteForge } from '../../../core/ports/forge.ts';
import type { Mirror } from '../../../core/ports/git.ts';
import type { Model, ModelRequest, ToolCall } from '../../../core/ports/model.ts';
import type { Monitor } from '../../../core/ports/monitor.ts';
import type { McpServer, ModelSettings, Registry, RepoSettings, Secrets, Settings } from '../../../core/settings.ts';

/** The ways in to all that is examined. Each is the one that the service itself takes, and fails as that does. */
export interface DoctorParts {
  settings: Settings;
  secrets: Secrets;
  /** Logs a warning for each setting with which Redis could lose work. */
  openStore(): Promise<Monitor>;
  /** Only for a board or a forge that is not `local`. */
  board(): RemoteBoard;
  forge(repo: RepoSettings): RemoteForge;
  mirror(repo: RepoSettings): Mirror;
  vetSigningKey(text: string): Promise<unknown>;
  engine(): Promise<{ version: string; memoryBytes: number }>;
  ensureImage(name: string, signal: AbortSignal): Promise<void>;
  model(settings: ModelSettings): Promise<Model>;
  /** Makes one call, in whichever API the model speaks. */
  toolCalls(settings: ModelSettings, request: ModelRequest, signal: AbortSignal): Promise<ToolCall[]>;
  /** How many tools a server at a URL has. */
  countTools(server: McpServer, signal: AbortSignal): Promise<number>;
  /** The headers with which the gateway signs a read. */
  registryHeaders(registry: Registry): Record<string, string>;
  notify(url: string, text: string): Promise<void>;
  dryRun(repo: RepoSettings): DryRun;
}
