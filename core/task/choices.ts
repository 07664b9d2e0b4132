import { Refusal } from '../errors.ts';
import { hasLabels, type Issue, sameName } from '../issue.ts';
import type { SpendLimits } from '../run/budget.ts';
import type { ModelSettings, RepoSettings, Settings } from '../settings.ts';
import type { Task } from './task.ts';

/** By its key under `models`, or by the provider's name for it. */
export function findModel(settings: Settings, name: string): ModelSettings | undefined {
  const models = Object.entries(settings.models);
  return (models.find(([key]) => sameName(key, name)) ?? models.find(([, model]) => sameName(model.name, name)))?.[1];
}

/** A command wins over a `model:NAME` label, and that over the workflow. */
export function chooseModel(task: Task, issue: Issue, settings: Settings): ModelSettings {
  const labelled = issue.labels.map((label) => /^model:\s*(.+)$/i.exec(label)?.[1]).find(Boolean);
  const name = task.overrides.model ?? labelled ?? settings.agent.model;
  const model = findModel(settings, name);
  if (model) return model;
  const choices = Object.keys(settings.models).join(', ');
  throw new Refusal(`The workflow has no model called "${name}".`, `Choose one of these: ${choices}.`);
}

export function chooseRepo(issue: Issue, repos: readonly RepoSettings[]): RepoSettings {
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
  const isAsked = settings.agent.planApproval || hasLabels(issue, ['plan-first']);
  return isAsked && !task.planApproved && !task.work?.pushed;
}
