import type { Issue } from '../../../core/issue.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import { type GiteaComment, type GiteaIssue, settlesAt } from '../../gitea/payloads.ts';
import type { Issues, ReadIssue } from './issues.ts';

/** How far each poll reaches back before the last one began, for changes that took a while to become visible. */
const OVERLAP_MS = 30_000;
/** Long enough for the rechecks to come round again. */
const MEMORY_MS = 10 * 60_000;

/** The cursor for a poll that begins now. */
export function cursorAt(now: number, repositoryId: number): string {
  return `gitea ${repositoryId} ${Math.floor((now - OVERLAP_MS) / 1000)}`;
}

/** The server's time from which to read. Null for the cursor of another repository, or of another kind of board. */
export function sinceIn(cursor: string | null, repositoryId: number): number | null {
  const [, id, seconds] = /^gitea (\d+) (\d{1,11})$/.exec(cursor ?? '') ?? [];
  return Number(id) === repositoryId ? Number(seconds) * 1000 : null;
}

/**
 * What has changed in a repository. Gitea has no conditional requests and reads issues only one by one, so an issue is
 * given from memory if it was read within the time that the feed covers, and the feed shows nothing newer.
 */
export class Feed {
  readonly #api: GiteaApi;
  readonly #issues: Issues;
  /** `at` is the server's time before the read. */
  readonly #memory = new Map<number, ReadIssue & { at: number }>();

  constructor(api: GiteaApi, issues: Issues) {
    this.#api = api;
    this.#issues = issues;
  }

  /** Editing a comment does not touch its issue, so comments have a feed of their own. */
  comments(since: number): Promise<GiteaComment[]> {
    return this.#api.list('issues/comments', { since: new Date(since).toISOString() });
  }

  /** Those that changed, and those of `recheck` that are not gone. */
  async issues(since: number, recheck: readonly number[]): Promise<Issue[]> {
    const at = this.#api.now();
    const query = { type: 'issues', state: 'all', since: new Date(since).toISOString() };
    const listed = new Map((await this.#api.list<GiteaIssue>('issues', query)).map((each) => [each.number, each]));
    const hasNews = [...listed.values()].some((payload) => !this.#isKnown(payload));
    // A deletion shows in no feed, so memory is not trusted for long, however far back this poll reads.
    const trustedFrom = Math.max(since, at - OVERLAP_MS);
    for (const [number, { at: readAt, hasDependencies }] of this.#memory) {
      // A blocker that is closed leaves no mark on the issue that it blocks.
      const isDoubtful = hasDependencies && (hasNews || readAt < trustedFrom);
      if (isDoubtful || readAt < since - MEMORY_MS) this.#memory.delete(number);
    }

    const issues: Issue[] = [];
    for (const number of new Set([...listed.keys(), ...recheck])) {
      const issue = await this.#present(number, listed.get(number), trustedFrom, at);
      if (issue) issues.push(issue);
    }
    return issues;
  }

  async #present(number: number, listed: GiteaIssue | undefined, trustedFrom: number, at: number) {
    const known = this.#memory.get(number);
    if (known && !listed && known.at >= trustedFrom) return known.issue;
    const payload = listed ?? (await this.#issues.find(number));
    const read = payload && (known && this.#isKnown(payload) ? known : await this.#issues.complete(payload));
    if (read) this.#memory.set(number, { ...read, at });
    else this.#memory.delete(number);
    return read?.issue ?? null;
  }

  #isKnown(payload: GiteaIssue): boolean {
    const known = this.#memory.get(payload.number);
    return known?.payload.updated_at === payload.updated_at && known.at >= settlesAt(payload);
  }
}
