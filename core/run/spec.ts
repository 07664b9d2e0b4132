import type {
  AgentSettings,
  DeliverySettings,
  Hooks,
  McpServer,
  ModelSettings,
  Permissions,
  RepoSettings,
  SandboxSettings,
  Settings,
} from '../settings.ts';
import type { SpendLimits } from './budget.ts';
import type { Replay } from './replay.ts';

/** All that a worker needs for one run. It holds no secret, and a task's never changes once the run has started. */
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
  /** The task is on no board, so no follow-up can be filed. */
  isDirect?: true;
  /** The run is part of an evaluation. It has no task but in name, and its work is kept and never pushed. */
  replay?: Replay;
  repo: RepoSettings;
  branch: string;
  /** The head of the branch's open pull request. While there is one, a missing branch is never created again. */
  publishedSha: string | null;
  /** Its `model` is the one that was chosen for this run. */
  agent: AgentSettings;
  /** A person's command chose that model, so failed checks do not escalate from it. */
  isModelPinned?: true;
  models: Record<string, ModelSettings>;
  mcp: Record<string, McpServer>;
  sandbox: SandboxSettings;
  permissions: Permissions;
  /** The `grant` of each request that a person has approved. That of an action is for this run, and one use. */
  grants: string[];
  hooks: Hooks;
  delivery: DeliverySettings;
  limits: SpendLimits & { runSteps: number; runMinutes: number };
}

/** A run that only checks the base, for no issue. */
export function bareSpec(id: string, settings: Settings, repo: RepoSettings): RunSpec {
  const { agent, models, mcp, sandbox, permissions, hooks, delivery, budget } = settings;
  const names = { id, taskId: id, identifier: id, branch: id, workflowHash: '', instruction: '', defaultTitle: '' };
  const history = { earlierRuns: [], publishedSha: null, grants: [] };
  const ways = { repo, agent, models, mcp, sandbox, permissions, hooks, delivery, limits: budget };
  return { ...names, ...history, ...ways, purpose: 'verify' };
}

/** The configuration has made sure that every key which the settings mention is there. */
export function modelOf(spec: Pick<RunSpec, 'agent' | 'models'>, key = spec.agent.model): ModelSettings {
  const model = spec.models[key];
  if (!model) throw new Error(`The run has no model "${key}".`);
  return model;
}
