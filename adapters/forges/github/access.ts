import { Misconfiguration } from '../../../core/errors.ts';
import { isRejection, missingRepository, TOKEN_FIX } from './failures.ts';
import type { GitHubApi } from './github-api.ts';

/** Throws a `Misconfiguration` unless the token can push to the repository, as far as a read can tell. */
export async function checkAccess(api: GitHubApi): Promise<void> {
  const { data, headers } = await api.rest.repos.get(api.repo).catch((error: unknown) => {
    if (isRejection(error, 404)) throw missingRepository(api.fullName);
    if (!isRejection(error, 403)) throw error;
    throw new Misconfiguration(`GitHub keeps this token out of ${api.fullName}: ${error.reason}`, TOKEN_FIX);
  });
  if (data.archived) {
    throw new Misconfiguration(`${api.fullName} is archived.`, 'Unarchive it, or change `url` under `repos`.');
  }

  // `permissions` describes the token's user, and is all false for an app, whose own are checked when it signs in.
  const userOnlyReads = data.permissions?.pull && !data.permissions.push;
  const scopes = scopesIn(headers);
  const lacksScope = scopes && !scopes.includes('repo') && !scopes.includes('public_repo');
  if (userOnlyReads || lacksScope) {
    throw new Misconfiguration(`The GitHub token may not push to ${api.fullName}.`, TOKEN_FIX);
  }
}

/** Null for a token that does not say. */
export async function mayChangeWorkflows(api: GitHubApi): Promise<boolean | null> {
  return scopesIn((await api.rest.repos.get(api.repo)).headers)?.includes('workflow') ?? null;
}

/** Only classic tokens list their scopes. */
function scopesIn(headers: { 'x-oauth-scopes'?: string }): string[] | undefined {
  return headers['x-oauth-scopes']?.split(/,\s*/);
}
