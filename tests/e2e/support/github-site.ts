import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import { cardsOn } from '../../doubles/github/cards.ts';
import { startGitHub } from '../../doubles/github/server.ts';
import { githubPulls } from './github-pulls.ts';

const PROVIDERS = { github: { repo: 'acme/app' }, github_project: { owner: 'acme', number: 7 } };
const PERMISSIONS = { contents: 'write', pull_requests: 'write', issues: 'write', organization_projects: 'write' };

/** A site whose board, of this kind, and whose forge are both on the GitHub double. With `asApp`, Drover is the app. */
export function githubSite(kind, { asApp = false, ...options } = {}) {
  return async ({ repository, api }) => {
    const scopes = 'repo, workflow, project';
    const github = await startGitHub({ repository, scopes, appPermissions: PERMISSIONS, ...options });
    const signIn = asApp ? { app_id: github.app.id, private_key: '$APP_KEY' } : {};
    const provider = { ...PROVIDERS[kind], api_url: github.apiUrl, ...signIn };
    return {
      github,
      settings: {
        tracker: { kind, provider, columns: BUILT_IN_COLUMNS },
        repo: { url: github.cloneUrl, forge: { kind: 'github', repo: github.repo, api_url: github.apiUrl } },
      },
      env: { GITHUB_TOKEN: github.token, ...(asApp && { APP_KEY: github.app.privateKey }) },
      ...cardsOn(github, kind),
      ...githubPulls(github, api),
    };
  };
}
