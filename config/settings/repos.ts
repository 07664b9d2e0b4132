import type { Check, RepoSettings, TrackerSettings } from '../../core/settings.ts';
import type { Findings } from '../findings.ts';
import { type KeyPath, keyName } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';
import { forgeSettings } from './forge.ts';
import { parseRemote } from './git-url.ts';

type WrittenRepo = NonNullable<Written['repos'][number]>;

export function reposSettings(repos: Written['repos'], tracker: TrackerSettings, context: Context): RepoSettings[] {
  const { findings } = context;
  if (repos.length === 0 && !findings.isInDoubt(['repos', 0, 'url'])) {
    const example = 'repos: [{ url: https://github.com/acme/app, checks: [npm test] }]';
    findings.neededToStart(['repos'], `There is no repository to work on. Add "${example}".`);
  }
  // A project's items say which repository they are in.
  if (tracker.kind !== 'github_project') reportUnlabelled(repos, findings);
  return repos.flatMap((repo, index) => (repo && repoSettings(repo, tracker, ['repos', index], context)) ?? []);
}

function reportUnlabelled(repos: Written['repos'], findings: Findings): void {
  const [first, ...others] = repos.flatMap((repo, index) =>
    repo?.labels.length === 0 && !findings.isInDoubt(['repos', index, 'labels', 0]) ? [['repos', index]] : [],
  );
  if (first === undefined) return;
  for (const path of others) {
    findings.error(
      path,
      `Only one repository can go without labels, and ${keyName(first)} does. Add "labels: [NAME]".`,
    );
  }
}

function repoSettings(
  repo: WrittenRepo,
  tracker: TrackerSettings,
  path: KeyPath,
  context: Context,
): RepoSettings | undefined {
  const { findings, keeper, folder } = context;
  const checks = checksOf(repo, path, findings);
  const urlKey = [...path, 'url'];
  if (repo.url === undefined) {
    findings.missing(urlKey, 'Give the git URL or the path of the repository.');
    return undefined;
  }
  const remote = parseRemote(repo.url, folder);
  if ('problem' in remote) {
    findings.error(urlKey, remote.problem);
    return undefined;
  }
  return {
    url: remote.url,
    login: remote.withLogin && keeper.keepLogin(urlKey, remote.withLogin),
    labels: repo.labels,
    forge: forgeSettings(repo.forge, remote, tracker, [...path, 'forge'], context),
    base: repo.base ?? null,
    setup: repo.setup ?? null,
    setupInputs: repo.setup_inputs ?? null,
    checks,
  };
}

export function checksOf(repo: Pick<WrittenRepo, 'checks'>, path: KeyPath, findings: Findings): Check[] {
  return repo.checks.flatMap((check, index) => {
    if (check?.run !== undefined) return { run: check.run, timeoutMs: Math.ceil(check.timeout_minutes * 60_000) };
    findings.missing([...path, 'checks', index, 'run'], 'Give the command of this check.');
    return [];
  });
}
