import { Misconfiguration } from '../../core/errors.ts';
import { isRejection, missingRepository } from './failures.ts';
import type { GitHubApi } from './github-api.ts';

/** Returns the repository. Throws a `Misconfiguration` unless the token can push to it, as far as a read can tell. */
export async function checkAccess(api: GitHubApi) {
  const { data, headers } = await api.rest.repos.get(api.repo).catch((error: unknown) => {
    if (isRejection(error, 404)) throw missingRepository(api.fullName, api.advice);
    if (!isRejection(error, 403)) throw error;
    throw new Misconfiguration(`GitHub keeps this token out of ${api.fullName}: ${error.reason}`, api.advice.token);
  });
  if (data.archived) {
    throw new Misconfiguration(`${api.fullName} is archived.`, `Unarchive it, or change ${api.advice.repositoryKey}.`);
  }

  // `permissions` describes the token's user, and is all false for an app, whose own are checked when it signs in.
  const userOnlyReads = data.permissions?.pull && !data.permissions.push;
  const scopes = scopesIn(headers);
  const lacksScope = scopes && !scopes.includes('repo') && !scopes.includes('public_repo');
  if (userOnlyReads || lacksScope) {
    throw new Misconfiguration(`The GitHub token may not push to ${api.fullName}.`, api.advice.token);
  }
  return data;
}

/** Null for a token that does not say. */
export async function mayChangeWorkflows(api: GitHubApi): Promise<boolean | null> {
  return scopesIn((await api.rest.repos.get(api.repo)).headers)?.includes('workflow') ?? null;
}

/** Only classic tokens list their scopes. */
function scopesIn(headers: { 'x-oauth-scopes'?: string }): string[] | undefined {
  return headers['x-oauth-scopes']?.split(/,\s*/);
}
