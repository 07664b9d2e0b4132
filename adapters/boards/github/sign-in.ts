import type { Grant } from '../../credentials/renewed-token.ts';
import { type GitHubApp, issueToken } from '../../forges/github/app.ts';

type BoardApp = Omit<GitHubApp, 'repo'> & ({ repo: string } | { owner: string });

const KEYS = { prefix: '', under: 'tracker.provider' };

/** Signs a board in as an app's installation: for one repository's issues, or for all that an owner's project holds. */
export function issueBoardToken(app: BoardApp): Promise<Grant> {
  return 'repo' in app
    ? issueToken(app, { ...KEYS, scope: app.repo, mustWrite: ['issues'] })
    : issueToken(app, { ...KEYS, scope: app.owner, mustWrite: ['issues', 'organization_projects'] });
}
