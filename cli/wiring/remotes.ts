import { GiteaBoard } from '../../adapters/boards/gitea/gitea-board.ts';
import { GitHubIssuesBoard } from '../../adapters/boards/github/issues-board.ts';
import { GitHubProjectBoard } from '../../adapters/boards/github/project-board.ts';
import { LinearBoard } from '../../adapters/boards/linear/linear-board.ts';
import { GiteaForge } from '../../adapters/forges/gitea/gitea-forge.ts';
import { GitHubForge } from '../../adapters/forges/github/github-forge.ts';
import type { RemoteBoard } from '../../core/ports/board.ts';
import type { RemoteForge } from '../../core/ports/forge.ts';
import type { Mirror } from '../../core/ports/git.ts';
import type { RateBudget } from '../../core/ports/rate-budget.ts';
import type { RemoteTracker, RepoSettings, Secrets, TrackerSettings } from '../../core/settings.ts';
import { Memo } from './memo.ts';
import type { SignIn, SignIns } from './sign-ins.ts';

type Access = Pick<SignIn, 'token'> & { rateBudget: RateBudget };

/** Chooses the adapter for a board or a forge that is not Drover's own. */
export class Remotes {
  readonly #signIns: SignIns;
  readonly #mirrorOf: (repo: RepoSettings) => Mirror;
  readonly #boards = new Memo<RemoteBoard>();
  readonly #forges = new Memo<RemoteForge>();

  constructor(signIns: SignIns, mirrorOf: (repo: RepoSettings) => Mirror) {
    this.#signIns = signIns;
    this.#mirrorOf = mirrorOf;
  }

  board(settings: TrackerSettings & RemoteTracker, secrets: Secrets): RemoteBoard {
    const keep = (signIn: SignIn, service: string, make: (access: Access) => RemoteBoard) =>
      this.#boards.get([settings, signIn.secret], () => make(this.#access(signIn, service)));
    switch (settings.kind) {
      case 'linear':
        return keep(
          this.#signIns.linear(settings, secrets),
          'Linear',
          (access) => new LinearBoard({ settings, ...access }),
        );
      case 'gitea':
        return keep(
          this.#signIns.gitea(settings, secrets),
          'Gitea',
          (access) => new GiteaBoard({ ...settings, ...access }),
        );
      case 'github':
      case 'github_project':
        return keep(this.#signIns.githubBoard(settings, secrets), 'GitHub', (access) => {
          const signIn = { ...access, isApp: 'app' in settings };
          return settings.kind === 'github'
            ? new GitHubIssuesBoard({ settings, ...signIn })
            : new GitHubProjectBoard({ settings, ...signIn });
        });
    }
  }

  forge(repo: RepoSettings, secrets: Secrets): RemoteForge {
    const { forge } = repo;
    const keep = (signIn: SignIn, service: string, make: (access: Access) => RemoteForge) =>
      this.#forges.get([repo.url, forge, signIn.secret], () => make(this.#access(signIn, service)));
    switch (forge.kind) {
      case 'github':
        return keep(
          this.#signIns.github(forge, secrets),
          'GitHub',
          (access) => new GitHubForge({ ...forge, ...access, isApp: 'app' in forge }),
        );
      case 'gitea':
        return keep(
          this.#signIns.gitea(forge, secrets),
          'Gitea',
          (access) => new GiteaForge({ ...forge, ...access, mirror: this.#mirrorOf(repo) }),
        );
      case 'local':
        throw new Error('The local forge is not remote.');
    }
  }

  #access({ token }: SignIn, service: string): Access {
    return { token, rateBudget: this.#signIns.budgetOf(service) };
  }
}
