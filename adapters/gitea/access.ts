import { Misconfiguration } from '../../core/errors.ts';
import { isRejection, unlessRejected } from '../forges/common/rejection.ts';
import type { GiteaApi } from './gitea-api.ts';
import type { GiteaRepository } from './payloads.ts';

/** The repository, or a `Misconfiguration` unless the token can write to it and to these parts of it. */
export async function checkAccess(api: GiteaApi, parts: readonly ('issues' | 'pulls')[]): Promise<GiteaRepository> {
  try {
    const repository = await api.get<GiteaRepository>('');
    if (repository.archived) throw new Misconfiguration(`${api.repo} is archived.`, 'Unarchive it.');
    await api.get('/user');
    // A token does not list its scopes. Nothing has the number 0, but the scope is checked before that is found out.
    for (const part of parts) await unlessRejected(api.send('PATCH', `${part}/0`, {}), 404);
    if (repository.permissions.push) return repository;
    throw new Misconfiguration(`The account of the Gitea token may not write to ${api.repo}.`, api.tokenFix);
  } catch (error) {
    if (isRejection(error, 404)) {
      throw new Misconfiguration(
        `${api.site} has no repository ${api.repo} that this token can see.`,
        `${api.addressFix} If they are right, give the token's account access to it.`,
      );
    }
    if (isRejection(error, 403)) throw new Misconfiguration(`Gitea turns the token away: ${error.reason}`, error.fix);
    throw error;
  }
}
