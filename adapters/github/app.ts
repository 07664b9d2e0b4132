import { Misconfiguration } from '../../core/errors.ts';
import type { Grant } from '../credentials/renewed-token.ts';
import { signAsApp } from './app-jwt.ts';
import { isRejection, Unauthorized } from './failures.ts';
import { GitHubApi, type GitHubOptions } from './github-api.ts';
import { serverTime } from './rate-limit.ts';

export interface GitHubApp extends Pick<GitHubOptions, 'repo' | 'apiUrl' | 'rateBudget'> {
  appId: string;
  privateKey: string;
  /** Null is whichever installation has the repository. */
  installationId: number | null;
}

/** What a token is for, and where the workflow has the app's keys. */
export interface Purpose {
  /** `owner/name` for a token that opens this one repository, or `owner` for all that the installation has. */
  scope: string;
  mustWrite: readonly ('contents' | 'pull_requests' | 'issues' | 'organization_projects')[];
  prefix: string;
  under: string;
}

/** Signs a forge in as an app's installation. */
export function issueInstallationToken(app: GitHubApp): Promise<Grant> {
  return issueToken(app, {
    scope: app.repo,
    mustWrite: ['contents', 'pull_requests'],
    prefix: 'forge.',
    under: 'repos',
  });
}

export async function issueToken(app: Omit<GitHubApp, 'repo'>, purpose: Purpose): Promise<Grant> {
  const { data, headers } = await requestToken(app, purpose).catch((error: unknown) => {
    throw explain(error, app, purpose);
  });
  const lacking = purpose.mustWrite.filter((permission) => !/write|admin/.test(data.permissions?.[permission] ?? ''));
  if (lacking.length > 0) {
    throw new Misconfiguration(
      `The GitHub App ${app.appId} may not write to the ${lacking.join(' and ').replace('_', ' ')} of ${purpose.scope}.`,
      "Grant that in the app's settings on GitHub, and accept the new permissions for its installation.",
    );
  }
  return { token: data.token, lifetimeMs: Date.parse(data.expires_at) - serverTime(headers) };
}

async function requestToken(
  { apiUrl, rateBudget, appId, privateKey, installationId }: Omit<GitHubApp, 'repo'>,
  { scope, prefix }: Purpose,
) {
  const jwt = signAsApp(appId, privateKey, `${prefix}private_key`);
  const { rest, repo } = new GitHubApi({ repo: scope, apiUrl, rateBudget, token: async () => jwt });
  // Looked up each time, since installing the app again gives it a new id.
  const find = () =>
    repo.repo ? rest.apps.getRepoInstallation(repo) : rest.apps.getOrgInstallation({ org: repo.owner });
  const installation_id = Number(installationId ?? (await find()).data.id);
  return rest.apps.createInstallationAccessToken({ installation_id, ...(repo.repo && { repositories: [repo.repo] }) });
}

function explain(
  error: unknown,
  { appId, installationId }: Omit<GitHubApp, 'repo'>,
  { scope, prefix, under }: Purpose,
): unknown {
  if (error instanceof Unauthorized) {
    return new Misconfiguration(
      `GitHub does not accept ${prefix}private_key as a key of the app ${appId} (${error.reason}).`,
      `Check \`${prefix}app_id\` and \`${prefix}private_key\` under \`${under}\` against the app's settings, and this machine's clock.`,
    );
  }
  if (!isRejection(error, 403, 404, 422)) return error;
  const [place, placeKey] = scope.includes('/') ? ['repository', 'repo'] : ['organization', 'owner'];
  const key = installationId === null ? placeKey : 'installation_id';
  return new Misconfiguration(
    `The GitHub App ${appId} has no working installation on ${scope} (${error.reason}).`,
    `Install the app on that ${place}, or check \`${prefix}app_id\` and \`${prefix}${key}\` under \`${under}\`.`,
  );
}
