import { Refusal } from '../errors.ts';
import { hasLabels, type Issue, sameName } from '../issue.ts';
import { misfitOf } from '../run/agents.ts';
import type { SpendLimits } from '../run/budget.ts';
import type { AgentSettings, RepoSettings, Settings } from '../settings.ts';
import type { Task } from './task.ts';

/** The key under `models` of the model with this key, or with this name at its provider. */
export function findModel(settings: Settings, name: string): string | undefined {
  const models = Object.entries(settings.models);
  return (models.find(([key]) => sameName(key, name)) ?? models.find(([, model]) => sameName(model.name, name)))?.[0];
}

function labelled({ labels }: Issue, prefix: 'agent' | 'model'): string | undefined {
  return labels.map((label) => new RegExp(`^${prefix}:\\s*(.+)$`, 'i').exec(label)?.[1]).find(Boolean);
}

function findAgent({ agent, agents }: Settings, name: string | undefined): AgentSettings {
  if (name === undefined) return agent;
  const found = Object.entries(agents).find(([key]) => sameName(key, name))?.[1];
  if (found || sameName(name, agent.kind)) return found ?? agent;
  const choices = [...new Set([...Object.keys(agents), agent.kind])].join(', ');
  throw new Refusal(
    `The workflow has no agent called "${name}".`,
    `Add it to \`agents\`, or choose one of these: ${choices}.`,
  );
}

/** An `agent:NAME` label chooses the agent. For its model, a command wins over a `model:NAME` label. */
export function chooseAgent(task: Task, issue: Issue, settings: Settings): AgentSettings {
  const agent = findAgent(settings, labelled(issue, 'agent'));
  const name = task.overrides.model ?? labelled(issue, 'model') ?? agent.model;
  const key = findModel(settings, name);
  const model = key === undefined ? undefined : settings.models[key];
  if (key === undefined || !model) {
    const choices = Object.keys(settings.models).join(', ');
    throw new Refusal(`The workflow has no model called "${name}".`, `Choose one of these: ${choices}.`);
  }
  const misfit = misfitOf(agent.kind, model);
  if (misfit) throw misfit;
  return { ...agent, model: key };
}

/** The entries for the repository that the issue belongs to, or all of them if it belongs to none. */
function reposOf({ repository }: Issue, repos: readonly RepoSettings[]): readonly RepoSettings[] {
  if (repository === undefined) return repos;
  const nameOf = ({ forge, url }: RepoSettings) =>
    forge.kind === 'local' ? (/([^/:]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1] ?? '') : forge.repo;
  const matching = repos.filter((repo) => sameName(nameOf(repo), repository));
  if (matching.length > 0) return matching;
  throw new Refusal(
    `The issue belongs to ${repository}, which the workflow does not list.`,
    'Add that repository to `repos`.',
  );
}

export function chooseRepo(issue: Issue, listed: readonly RepoSettings[]): RepoSettings {
  const repos = reposOf(issue, listed);
  const [only, ...others] = repos;
  if (issue.repository !== undefined && only && others.length === 0) return only;
  const claiming = repos.filter((repo) => repo.labels.some((label) => hasLabels(issue, [label])));
  const [repo, rival] = claiming.length > 0 ? claiming : repos.filter(({ labels }) => labels.length === 0);
  if (repo && !rival) return repo;
  const labels = (rival ? claiming : repos).flatMap((candidate) => candidate.labels).join(', ');
  throw new Refusal(
    `The issue's labels match ${rival ? 'more than one repository' : 'no repository'}.`,
    `Give it exactly one of these labels: ${labels}.`,
  );
}

export function limitsOf(task: Task, { budget }: Settings): SpendLimits {
  return {
    issueUsd: task.overrides.usd ?? budget.issueUsd,
    issueTokens: budget.issueTokens + task.overrides.extraTokens,
    dayUsd: budget.dayUsd,
    dayTokens: budget.dayTokens,
  };
}

export function mustPlanFirst(task: Task, issue: Issue, settings: Settings): boolean {
  const isAsked = settings.planApproval || hasLabels(issue, ['plan-first']);
  return isAsked && !task.planApproved && !task.work?.pushed;
}
