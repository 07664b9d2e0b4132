import type { Account, Person } from '../../core/issue.ts';
import type { GiteaApi } from './gitea-api.ts';
import type { GiteaRepository, GiteaUser, Posting } from './payloads.ts';

const MEMORY_MS = 60_000;
const ACTIONS_ID = -2;

/** Who is who on a repository. Answers are kept for a minute, so a change of access takes that long to count. */
export class People {
  readonly #api: GiteaApi;
  #memory: { until: number; self?: string; members?: Set<number> } = { until: 0 };
  #createdAt: number | undefined;

  constructor(api: GiteaApi) {
    this.#api = api;
  }

  /** The login that Drover's comments appear under. */
  async self(): Promise<string> {
    const memory = this.#recall();
    memory.self ??= (await this.#api.get<GiteaUser>('/user')).login;
    return memory.self;
  }

  async account(): Promise<Account> {
    return { name: await this.self(), isApp: false };
  }

  /**
   * Null for what is older than the repository. It was migrated from another server, and whoever wrote it there, the API
   * gives it under the name of the person who migrated it.
   */
  async writerOf({ user, created_at }: Posting): Promise<GiteaUser | null> {
    this.#createdAt ??= Date.parse((await this.#api.get<GiteaRepository>('')).created_at);
    return Date.parse(created_at) < this.#createdAt ? null : user;
  }

  async describe(user: GiteaUser | null): Promise<Person> {
    if (user?.id === ACTIONS_ID) return { name: user.login, handles: [user.login], standing: 'bot' };
    if (!user || user.id < 1) return { name: 'ghost', handles: [], standing: 'outsider' };
    const standing = (await this.#members()).has(user.id) ? 'member' : 'outsider';
    return { name: user.login, handles: [user.login], standing };
  }

  /**
   * Those who can be assigned an issue. Asking for one person's permission would not do: only administrators may, and
   * the answer leaves out what a team was given part by part, which is how teams are usually set up.
   */
  async #members(): Promise<Set<number>> {
    const memory = this.#recall();
    memory.members ??= new Set((await this.#api.get<GiteaUser[]>('assignees')).map(({ id }) => id));
    return memory.members;
  }

  #recall() {
    if (Date.now() >= this.#memory.until) this.#memory = { until: Date.now() + MEMORY_MS };
    return this.#memory;
  }
}
