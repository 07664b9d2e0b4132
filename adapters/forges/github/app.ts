import { Misconfiguration } from '../../../core/errors.ts';
import type { Grant } from '../../credentials/renewed-token.ts';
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

const MUST_WRITE = ['contents', 'pull_requests'] as const;

/** Signs in as an app's installation. The token opens this one repository, however many the installation has. */
export async function issueInstallationToken(app: GitHubApp): Promise<Grant> {
  const { data, headers } = await requestToken(app).catch((error: unknown) => {
    throw explain(error, app);
  });
  const lacking = MUST_WRITE.filter((permission) => data.permissions?.[permission] !== 'write');
  if (lacking.length > 0) {
    throw new Misconfiguration(
      `The GitHub App ${app.appId} may not write to the ${lacking.join(' and ').replace('_', ' ')} of ${app.repo}.`,
      "Grant that in the app's settings on GitHub, and accept the new permissions for its installation.",
    );
  }
  return { token: data.token, lifetimeMs: Date.parse(data.expires_at) - serverTime(headers) };
}

async function requestToken({ repo, apiUrl, rateBudget, appId, privateKey, installationId }: GitHubApp) {
  const jwt = signAsApp(appId, privateKey);
  const api = new GitHubApi({ repo, apiUrl, rateBudget, token: async () => jwt });
  // Looked up each time, since installing the app again gives it a new id.
  const id = installationId ?? (await api.rest.apps.getRepoInstallation(api.repo)).data.id;
  return api.rest.apps.createInstallationAccessToken({ installation_id: Number(id), repositories: [api.repo.repo] });
}

function explain(error: unknown, { appId, repo, installationId }: GitHubApp): unknown {
  if (error instanceof Unauthorized) {
    return new Misconfiguration(
      `GitHub does not accept forge.private_key as a key of the app ${appId} (${error.reason}).`,
      "Check `forge.app_id` and `forge.private_key` under `repos` against the app's settings, and this machine's clock.",
    );
  }
  if (!isRejection(error, 403, 404, 422)) return error;
  const key = installationId === null ? 'forge.repo' : 'forge.installation_id';
  return new Misconfiguration(
    `The GitHub App ${appId} has no working installation on ${repo} (${error.reason}).`,
    `Install the app on that repository, or check \`forge.app_id\` and \`${key}\` under \`repos\`.`,
  );
}
