import { unescape as percentDecode } from 'node:querystring';
import { issueBoardToken } from '../../adapters/boards/github/sign-in.ts';
import { issueLinearToken } from '../../adapters/boards/linear/oauth.ts';
import type { LinearSettings } from '../../adapters/boards/linear/scope.ts';
import { type Grant, RenewedToken } from '../../adapters/credentials/renewed-token.ts';
import type { TokenSource } from '../../adapters/credentials/token-source.ts';
import { type GitHubApp, issueInstallationToken } from '../../adapters/github/app.ts';
import { Refusal } from '../../core/errors.ts';
import type { Remote } from '../../core/ports/git.ts';
import type { RateBudget } from '../../core/ports/rate-budget.ts';
import type {
  ForgeSettings,
  GitHubSignIn,
  RemoteTracker,
  RepoSettings,
  SecretRef,
  Secrets,
} from '../../core/settings.ts';
import { Memo } from './memo.ts';

export interface SignIn {
  /** The key or secret that the workflow gives. */
  secret: string;
  token: TokenSource;
}

/** Chooses how to sign in to each service. All that signs in the same way in this process shares one token. */
export class SignIns {
  readonly #sources = new Memo<TokenSource>();
  readonly #renewed: RenewedToken[] = [];
  readonly budgetOf: (service: string) => RateBudget;

  constructor(budgetOf: (service: string) => RateBudget) {
    this.budgetOf = budgetOf;
  }

  linear(settings: LinearSettings, secrets: Secrets): SignIn {
    if ('apiKey' in settings) return fixed(secrets.require(settings.apiKey));
    const { endpoint, oauth } = settings;
    const clientSecret = secrets.require(oauth.clientSecret);
    const client = { ...oauth, clientSecret, endpoint, rateBudget: this.budgetOf('Linear') };
    return { secret: clientSecret, token: this.#renewing(client, issueLinearToken) };
  }

  github(settings: Extract<ForgeSettings, { kind: 'github' }>, secrets: Secrets): SignIn {
    return this.#onGitHub(settings, { repo: settings.repo }, secrets, issueInstallationToken);
  }

  githubBoard(settings: Extract<RemoteTracker, { kind: 'github' | 'github_project' }>, secrets: Secrets): SignIn {
    const board = settings.kind === 'github' ? { repo: settings.repo } : { owner: settings.owner };
    return this.#onGitHub(settings, { board }, secrets, issueBoardToken);
  }

  gitea(settings: { token: SecretRef }, secrets: Secrets): SignIn {
    return fixed(secrets.require(settings.token));
  }

  /** Throws at once if a secret that it will need is not set. */
  git({ url, login, forge }: RepoSettings, secrets: Secrets): Remote['login'] {
    if (login) {
      const [username = '', password = ''] = secrets
        .require(login)
        .split(':')
        .map((part) => percentDecode(part));
      return async () => ({ username, password });
    }
    if (forge.kind === 'local' || !/^https?:/.test(url)) return async () => null;
    // Gitea takes a token as the password of any user.
    const { token } = forge.kind === 'gitea' ? this.gitea(forge, secrets) : this.github(forge, secrets);
    return async (refused) => ({ username: 'x-access-token', password: await token(refused?.password) });
  }

  /** An app's token opens one repository, so a submodule on the same server gets its own where the app is installed. */
  submodule(repo: RepoSettings, url: string, secrets: Secrets): Remote['login'] {
    const { forge } = repo;
    const usual = this.git(repo, secrets);
    const name = /([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url)?.[1];
    if (!('app' in forge) || !name) return usual;
    const own = this.git({ ...repo, forge: { ...forge, repo: name } }, secrets);
    return (refused) =>
      own(refused).catch((error) => (error instanceof Refusal ? usual(refused) : Promise.reject(error)));
  }

  /** For redaction. */
  tokens(): string[] {
    return this.#renewed.flatMap((token) => token.recent);
  }

  #onGitHub<Scope>(
    settings: GitHubSignIn & { apiUrl: string },
    scope: Scope,
    secrets: Secrets,
    issue: (client: Omit<GitHubApp, 'repo'> & Scope) => Promise<Grant>,
  ): SignIn {
    if ('token' in settings) return fixed(secrets.require(settings.token));
    const { apiUrl, app } = settings;
    const privateKey = secrets.require(app.privateKey);
    // An app's own allowance is apart from its installation's, and git needs tokens even when the latter is spent.
    const client = { ...app, ...scope, privateKey, apiUrl, rateBudget: this.budgetOf('GitHub sign-in') };
    return { secret: privateKey, token: this.#renewing(client, issue) };
  }

  #renewing<Client>(client: Client, issue: (client: Client) => Promise<Grant>): TokenSource {
    return this.#sources.get(client, () => {
      const token = new RenewedToken(() => issue(client));
      this.#renewed.push(token);
      return token.source;
    });
  }
}

function fixed(secret: string): SignIn {
  return { secret, token: async () => secret };
}
