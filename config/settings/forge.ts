import type { ForgeSettings, TrackerSettings } from '../../core/settings.ts';
import type { KeyPath } from '../key-path.ts';
import type { Context } from './context.ts';
import type { Remote } from './git-url.ts';
import { APP_KEYS, GITHUB_API, giteaApi, giteaSignIn, gitHubSignIn, type HostKeys, webhooks } from './hosts.ts';

type WrittenForge = HostKeys & { kind?: ForgeSettings['kind'] | undefined };
type HostedBoard = Extract<TrackerSettings, { apiUrl: string }>;

const GITHUB_HOSTS: readonly unknown[] = ['github.com', 'www.github.com', 'ssh.github.com'];

/** A repository on the board's own server takes its kind, address and sign-in from the board, unless it has its own. */
export function forgeSettings(
  forge: WrittenForge,
  remote: Remote,
  tracker: TrackerSettings,
  path: KeyPath,
  context: Context,
): ForgeSettings {
  const { findings } = context;
  const { kind: writtenKind, ...keys } = forge;
  const neighbour = 'apiUrl' in tracker && isOnServerOf(tracker, remote) ? tracker : null;
  const kind =
    writtenKind ?? (neighbour ? forgeKindOf(neighbour) : GITHUB_HOSTS.includes(remote.host) ? 'github' : 'local');
  if (kind === 'local') {
    if (Object.values(keys).some(Boolean) && !findings.isInDoubt([...path, 'kind'])) {
      findings.warn(path, 'The local forge ignores every key here but kind. Set "kind: github" or "kind: gitea".');
    }
    return { kind };
  }

  const board = neighbour && forgeKindOf(neighbour) === kind ? neighbour : null;
  const place = kind === 'gitea' ? placeOnGitea(remote) : placeOnGitHub(remote);
  const repo = keys.repo ?? place.repo;
  const address = keys.api_url ?? board?.apiUrl ?? place.apiUrl;
  if (repo === null) {
    const fix = 'Correct it, or add "repo: owner/name" to forge.';
    findings.missing([...path, 'repo'], `The URL does not end in owner/name. ${fix}`);
  }
  if (address === null)
    findings.missing([...path, 'api_url'], 'Add this key, as in "api_url: https://git.example.com/api/v1".');

  const apiUrl = kind === 'gitea' ? giteaApi(address ?? '') : (address ?? '');
  const shared = { repo: repo ?? '', apiUrl, ...webhooks(keys, path, context) };
  const audience = `${remote.url} and ${apiUrl}`;
  const hasOwnSignIn = keys.token !== undefined || APP_KEYS.some((key) => keys[key] !== undefined);
  const lender = !hasOwnSignIn && board?.apiUrl === apiUrl ? board : null;
  if (kind === 'gitea') {
    for (const key of APP_KEYS) {
      if (keys[key] !== undefined)
        findings.error([...path, key], 'Gitea has no apps. Remove this key, and give a token.');
    }
    const signIn = lender?.kind === 'gitea' ? { token: lender.token } : giteaSignIn(keys, audience, path, context);
    return { kind, ...shared, ...signIn };
  }
  if (lender) return { kind, ...shared, ...('app' in lender ? { app: lender.app } : { token: lender.token }) };
  return { kind, ...shared, ...gitHubSignIn(keys, audience, path, context) };
}

function forgeKindOf({ kind }: HostedBoard): 'github' | 'gitea' {
  return kind === 'gitea' ? kind : 'github';
}

function isOnServerOf({ apiUrl }: HostedBoard, { url, host }: Remote): boolean {
  if (apiUrl === GITHUB_API) return GITHUB_HOSTS.includes(host);
  if (!URL.canParse(apiUrl)) return false;
  const api = new URL(apiUrl);
  // Over HTTP git is sent the token, so there the scheme and the port count too.
  return /^https?:/.test(url) ? new URL(url).origin === api.origin : host === api.hostname;
}

function placeOnGitHub({ host, repo }: Remote) {
  return { repo, apiUrl: host === null || GITHUB_HOSTS.includes(host) ? GITHUB_API : `https://${host}/api/v3` };
}

/** Gitea may be served under a path of its own. */
function placeOnGitea({ url, host, repo }: Remote) {
  const [, server, name] = /^(https?:\/\/.+)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  return { repo: name ?? repo, apiUrl: server ?? (host && `https://${host}`) };
}
