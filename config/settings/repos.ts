import type { Check, ForgeSettings, GitHubSignIn, RepoSettings } from '../../core/settings.ts';
import type { Findings } from '../findings.ts';
import { type KeyPath, keyName } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';
import { parseRemote, type Remote } from './git-url.ts';

type WrittenRepo = NonNullable<Written['repos'][number]>;

const GITHUB_HOSTS: readonly unknown[] = ['github.com', 'www.github.com', 'ssh.github.com'];

export function reposSettings(repos: Written['repos'], context: Context): RepoSettings[] {
  const { findings } = context;
  if (repos.length === 0 && !findings.isInDoubt(['repos', 0, 'url'])) {
    const example = 'repos: [{ url: https://github.com/acme/app, checks: [npm test] }]';
    findings.neededToStart(['repos'], `There is no repository to work on. Add "${example}".`);
  }
  reportUnlabelled(repos, findings);
  return repos.flatMap((repo, index) => (repo && repoSettings(repo, ['repos', index], context)) ?? []);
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

function repoSettings(repo: WrittenRepo, path: KeyPath, context: Context): RepoSettings | undefined {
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
    forge: forgeSettings(repo.forge, remote, [...path, 'forge'], context),
    base: repo.base ?? null,
    setup: repo.setup ?? null,
    setupInputs: repo.setup_inputs ?? null,
    checks,
  };
}

function checksOf(repo: WrittenRepo, path: KeyPath, findings: Findings): Check[] {
  return repo.checks.flatMap((check, index) => {
    if (check?.run !== undefined) return { run: check.run, timeoutMs: Math.ceil(check.timeout_minutes * 60_000) };
    findings.missing([...path, 'checks', index, 'run'], 'Give the command of this check.');
    return [];
  });
}

function forgeSettings(forge: WrittenRepo['forge'], remote: Remote, path: KeyPath, context: Context): ForgeSettings {
  const { findings } = context;
  const { kind, ...forGitHub } = forge;
  const isOnGitHub = GITHUB_HOSTS.includes(remote.host);
  if ((kind ?? (isOnGitHub ? 'github' : 'local')) === 'local') {
    if (Object.values(forGitHub).some(Boolean) && !findings.isInDoubt([...path, 'kind'])) {
      findings.warn(path, 'The local forge ignores every key here but kind. For GitHub, set "kind: github".');
    }
    return { kind: 'local' };
  }
  const repo = forge.repo ?? remote.repo;
  if (repo === null) {
    findings.missing(
      [...path, 'repo'],
      'The URL does not end in owner/name. Correct it, or add "repo: owner/name" to forge.',
    );
  }
  const defaultApi = isOnGitHub || remote.host === null ? 'https://api.github.com' : `https://${remote.host}/api/v3`;
  const apiUrl = forge.api_url ?? defaultApi;
  return {
    kind: 'github',
    repo: repo ?? '',
    apiUrl,
    ...gitHubSignIn(forge, `${remote.url} and ${apiUrl}`, path, context),
  };
}

function gitHubSignIn(forge: WrittenRepo['forge'], audience: string, path: KeyPath, context: Context): GitHubSignIn {
  const { findings, keeper } = context;
  const { token, app_id, private_key, installation_id } = forge;
  if ((app_id ?? private_key ?? installation_id) === undefined) {
    return { token: keeper.keep([...path, 'token'], token ?? '$GITHUB_TOKEN', audience) };
  }
  if (token !== undefined) {
    findings.error([...path, 'token'], 'Give either token, or app_id and private_key. Remove one of the two.');
  }
  for (const key of ['app_id', 'private_key'] as const) {
    if (forge[key] === undefined) findings.missing([...path, key], 'A GitHub App needs both app_id and private_key.');
  }
  const privateKey = keeper.keep([...path, 'private_key'], private_key ?? '', audience);
  return { app: { appId: app_id ?? '', privateKey, installationId: installation_id ?? null } };
}
