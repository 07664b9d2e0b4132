import type { Person } from '../../core/issue.ts';
import { unlessRejected } from './failures.ts';
import type { GitHubApi } from './github-api.ts';

const MEMORY_MS = 5 * 60_000;

/** Null is an account that has been deleted. */
export type Account = { login: string; type: string } | null;

/** Who is who on a repository. Answers are kept for a few minutes, so a change of access takes that long to count. */
export class People {
  readonly #api: GitHubApi;
  readonly #isApp: boolean;
  readonly #unknowable: readonly number[];
  #memory: { until: number; self?: string; canWrite: Map<string, boolean> } = { until: 0, canWrite: new Map() };

  /** `unknowable` are the statuses with which GitHub may decline to say what someone can do, who is then an outsider. */
  constructor(api: GitHubApi, isApp: boolean, unknowable: readonly number[] = [404]) {
    this.#unknowable = unknowable;
    this.#api = api;
    this.#isApp = isApp;
  }

  /** The login that Drover's comments appear under. */
  async self(): Promise<string> {
    const memory = this.#recall();
    // Unlike REST's `/user`, this answers for an app's token too.
    memory.self ??= (
      await this.#api.graphql<{ viewer: { login: string } }>('query Self { viewer { login } }')
    ).viewer.login;
    // GraphQL may leave out the suffix that REST gives an app. Without it, the name could be a person's.
    return this.#isApp ? memory.self.replace(/(\[bot\])?$/, '[bot]') : memory.self;
  }

  async describe(account: Account): Promise<Person> {
    if (!account) return { name: 'ghost', handles: [], standing: 'outsider' };
    const names = { name: account.login, handles: [account.login] };
    if (account.type === 'Bot') return { ...names, standing: 'bot' };
    return { ...names, standing: (await this.#canWrite(account.login)) ? 'member' : 'outsider' };
  }

  /** A comment's `author_association` cannot tell this: it hides private members and includes read-only ones. */
  async #canWrite(username: string): Promise<boolean> {
    const { canWrite } = this.#recall();
    if (!canWrite.has(username)) {
      const request = this.#api.rest.repos.getCollaboratorPermissionLevel({ ...this.#api.repo, username });
      const permission = (await unlessRejected(request, ...this.#unknowable))?.data.permission;
      canWrite.set(username, permission === 'admin' || permission === 'write');
    }
    return canWrite.get(username) === true;
  }

  #recall() {
    if (Date.now() >= this.#memory.until) this.#memory = { until: Date.now() + MEMORY_MS, canWrite: new Map() };
    return this.#memory;
  }
}
