import { unlessRejected } from '../forges/common/rejection.ts';
import type { GiteaApi } from './gitea-api.ts';
import type { GiteaIssue } from './payloads.ts';

/** What an issue or a pull request depends on, open or not. None where the repository has dependencies turned off. */
export async function listDependencies(api: GiteaApi, number: number): Promise<GiteaIssue[]> {
  return (await unlessRejected(api.list<GiteaIssue>(`issues/${number}/dependencies`), 404)) ?? [];
}
