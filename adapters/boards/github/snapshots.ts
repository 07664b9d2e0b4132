import type { Issue } from '../../../core/issue.ts';
import { digest } from '../../../support/digest.ts';
import { unlessRejected } from '../../github/failures.ts';
import type { GitHubApi } from '../../github/github-api.ts';
import { idOf } from './names.ts';
import { GONE } from './repository.ts';
import { Feed, Revalidator } from './revalidator.ts';

/** Requests that cost nothing still count towards GitHub's limit for a minute, so each poll rechecks only so many. */
const RECHECKS_PER_POLL = 5;
/** Those that have waited this long are rechecked besides. */
const LONGEST_TRUST_MS = 60_000;
/** A snapshot that no poll has asked for in this time is forgotten. */
const MEMORY_MS = 30 * 60_000;

type RestIssue = Awaited<ReturnType<GitHubApi['rest']['issues']['get']>>['data'];

interface Row {
  number: number;
  isPull: boolean;
  updatedAt: number;
  /** It changes whenever the issue must be read again. */
  stamp: string;
}

interface Snapshot {
  /** Null if it is gone. */
  issue: Issue | null;
  /** Null if GraphQL had not caught up with REST. */
  stamp: string | null;
  checkedAt: number;
}

export interface Reader {
  /** Leaves out those that are gone. */
  read(numbers: readonly number[]): Promise<Map<number, Issue>>;
  isSettled(issue: Issue): boolean;
}

function rowOf(issue: RestIssue): Row {
  const { number, title, body, labels, state, updated_at, issue_dependencies_summary } = issue;
  const stamp = digest([title, body, labels, state, updated_at, issue_dependencies_summary]);
  return { number, isPull: Boolean(issue.pull_request), updatedAt: Date.parse(updated_at), stamp };
}

/**
 * Makes an idle poll free. GraphQL has no conditional requests, and REST does not say who edited an issue. So REST tells
 * which issues have changed, and only those are read.
 */
export class Snapshots {
  readonly #api: GitHubApi;
  readonly #reader: Reader;
  readonly #feed = new Feed<Row>();
  readonly #rows = new Revalidator<Row>();
  readonly #kept = new Map<number, Snapshot>();

  constructor(api: GitHubApi, reader: Reader) {
    this.#api = api;
    this.#reader = reader;
  }

  /** The issues that changed from `since` on, and those to `recheck`. Null for one that is gone. */
  async take(since: number, recheck: readonly number[]): Promise<Map<number, Issue | null>> {
    const { rest, repo, fullName } = this.#api;
    const feed = await this.#feed.read(
      since,
      (query) => rest.issues.listForRepo({ ...repo, state: 'all', ...query }),
      rowOf,
    );
    // Pages may repeat an issue, and then the first is the later.
    const rows = new Map<number, Row | null>(
      feed
        .filter(({ isPull }) => !isPull)
        .reverse()
        .map((row) => [row.number, row]),
    );
    const differs = (number: number) => (rows.get(number)?.stamp ?? 'gone') !== this.#kept.get(number)?.stamp;

    const changedIds = [...rows.keys()].filter(differs).map((number) => idOf({ repo: fullName, number }));
    const hasBlockerNews = (number: number) =>
      this.#kept.get(number)?.issue?.blockers.some(({ id }) => changedIds.includes(id)) ?? false;
    const unlisted = recheck.filter((number) => !rows.has(number));
    for (const number of new Set([...this.#due(unlisted), ...unlisted.filter(hasBlockerNews)])) {
      const send = (conditions: object) => rest.issues.get({ ...repo, issue_number: number, ...conditions });
      rows.set(number, await unlessRejected(this.#rows.get(String(number), send, rowOf), ...GONE));
    }

    await this.#refresh(
      rows,
      [...rows.keys()].filter((number) => differs(number) || hasBlockerNews(number)),
    );
    const taken = [...new Set([...rows.keys(), ...recheck])].flatMap((number) => {
      const issue = this.#kept.get(number)?.issue ?? null;
      return issue === null || this.#reader.isSettled(issue) ? [[number, issue] as const] : [];
    });
    for (const [number, { checkedAt }] of this.#kept) if (Date.now() - checkedAt > MEMORY_MS) this.#kept.delete(number);
    return new Map(taken);
  }

  #due(numbers: readonly number[]): number[] {
    const checkedAt = (number: number) => this.#kept.get(number)?.checkedAt ?? 0;
    return numbers
      .toSorted((a, b) => checkedAt(a) - checkedAt(b))
      .filter((number, rank) => rank < RECHECKS_PER_POLL || Date.now() - checkedAt(number) > LONGEST_TRUST_MS);
  }

  async #refresh(rows: Map<number, Row | null>, stale: readonly number[]): Promise<void> {
    const issues = await this.#reader.read(stale);
    for (const [number, row] of rows) {
      const kept = stale.includes(number) ? undefined : this.#kept.get(number);
      const issue = issues.get(number) ?? null;
      const isBehind = issue ? issue.updatedAt < (row?.updatedAt ?? 0) || !this.#reader.isSettled(issue) : row !== null;
      const fresh = { issue, stamp: isBehind ? null : (row?.stamp ?? 'gone') };
      this.#kept.set(number, { ...(kept ?? fresh), checkedAt: Date.now() });
    }
  }
}
