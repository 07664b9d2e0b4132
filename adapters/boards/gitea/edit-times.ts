import { createHash } from 'node:crypto';
import type { GiteaEvent, GiteaIssue } from '../../gitea/payloads.ts';

const MOST_REMEMBERED = 5000;

/**
 * Works out the latest time at which an issue's text can have been written. Gitea's API shows no edit of a description:
 * all that it leaves is a new `updated_at`, which whatever happens next replaces. So an edit is assumed just before the
 * last thing that happened, unless the same text was seen earlier.
 */
export class EditTimes {
  readonly #seen = new Map<number, { digest: string; writtenBy: number; updatedAt: number }>();

  /** In epoch milliseconds, rounded down to the second. */
  latestFor(issue: GiteaIssue, timeline: readonly GiteaEvent[]): number {
    const digest = createHash('sha256').update(`${issue.title}\n${issue.body}`).digest('hex');
    const updatedAt = Date.parse(issue.updated_at);
    const before = this.#seen.get(issue.number);
    // Without this, labelling an issue would always look like editing it. An edit later in that second goes unseen.
    const isExplained = timeline.some(({ created_at }) => Date.parse(created_at) === updatedAt);
    const latest = isExplained ? updatedAt - 1000 : updatedAt;
    const writtenBy = before?.digest === digest ? before.writtenBy : Math.max(latest, before?.updatedAt ?? 0);

    this.#seen.delete(issue.number);
    this.#seen.set(issue.number, { digest, writtenBy, updatedAt });
    const [oldest] = this.#seen.keys();
    if (this.#seen.size > MOST_REMEMBERED && oldest !== undefined) this.#seen.delete(oldest);
    return writtenBy;
  }
}
