import type {
  DeliverySettings,
  Hooks,
  ModelSettings,
  Permissions,
  RepoSettings,
  SandboxSettings,
} from '../settings.ts';
import type { SpendLimits } from './budget.ts';

/** All that a worker needs for one run. It never changes once the run has started, and holds no secret. */
export interface RunSpec {
  id: string;
  taskId: string;
  identifier: string;
  workflowHash: string;
  /** The runs whose journals, in this order, are the conversation so far. */
  earlierRuns: string[];
  /**
   * - `plan`: propose a plan and change no file.
   * - `work`: change the branch.
   * - `resolve`: merge the base into the branch, then as `work`.
   * - `verify`: only run the checks on the branch's head.
   */
  purpose: 'plan' | 'work' | 'resolve' | 'verify';
  instruction: string;
  /** The commit subject when the agent gives none. */
  defaultTitle: string;
  repo: RepoSettings;
  branch: string;
  /** The head of the branch's open pull request. While there is one, a missing branch is never created again. */
  publishedSha: string | null;
  model: ModelSettings;
  sandbox: SandboxSettings;
  permissions: Permissions;
  /** The `grant` of each request that a person has approved. */
  grants: string[];
  hooks: Hooks;
  delivery: DeliverySettings;
  limits: SpendLimits & { runSteps: number; runMinutes: number };
}
