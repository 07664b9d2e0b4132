import type { Grant } from '../../credentials/renewed-token.ts';
import { type GitHubApp, issueToken } from '../../github/app.ts';

type BoardApp = Omit<GitHubApp, 'repo'> & { board: { repo: string } | { owner: string } };

const KEYS = { prefix: '', under: 'tracker.provider' };

/** Signs a board in as an app's installation: for one repository's issues, or for all that an owner's project holds. */
export function issueBoardToken({ board, ...app }: BoardApp): Promise<Grant> {
  return 'repo' in board
    ? issueToken(app, { ...KEYS, scope: board.repo, mustWrite: ['issues'] })
    : issueToken(app, { ...KEYS, scope: board.owner, mustWrite: ['issues', 'organization_projects'] });
}
