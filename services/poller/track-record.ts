import type { Topic } from '../../core/ports/webhooks.ts';

const SLOWDOWN = 12;
const LONGEST_SLOWED_MS = 60_000;

/** A delivery accounts for a change that is found up to this long after it, or a little before it. */
const EARLY_MS = 90_000;
const LATE_MS = 15_000;

/** A delivery gets lost now and then, and some changes have no event. More than one within an hour is a pattern. */
const MISSES_FORGIVEN = 1;
const MISS_COUNTS_MS = 3_600_000;

/** The time between polls of a source whose webhooks work. */
export function safetyNetMs(pollIntervalMs: number): number {
  return Math.max(pollIntervalMs, Math.min(SLOWDOWN * pollIntervalMs, LONGEST_SLOWED_MS));
}

/** Judges whether one source's webhooks announce its changes, by what polls then find. Times are `clock.awake`. */
export class TrackRecord {
  /** Oldest first. */
  readonly #announcedAt = new Map<Topic, number>();
  /** The changes of each poll whose deliveries may yet come. */
  #awaited: { foundAt: number; subjects: Set<Topic> }[] = [];
  #misses: number[] = [];
  #isProven = false;

  announced(subjects: readonly Topic[], now: number): void {
    this.#settle(now);
    for (const subject of subjects) {
      this.#announcedAt.delete(subject);
      this.#announcedAt.set(subject, now);
      for (const poll of this.#awaited) if (poll.subjects.delete(subject)) this.#isProven = true;
    }
  }

  /** `changed` is all that one poll found. */
  found(changed: readonly Topic[], now: number): void {
    this.#settle(now);
    const subjects = new Set(changed.filter((subject) => !this.#announcedAt.has(subject)));
    if (changed.some((subject) => !subjects.has(subject))) this.#isProven = true;
    if (subjects.size > 0) this.#awaited.push({ foundAt: now, subjects });
  }

  /** They must announce another change before they are relied on again. */
  doubt(): void {
    this.#isProven = false;
  }

  isGood(now: number): boolean {
    this.#settle(now);
    return this.#isProven;
  }

  #settle(now: number): void {
    for (const [subject, time] of this.#announcedAt) {
      if (now - time <= EARLY_MS) break;
      this.#announcedAt.delete(subject);
    }
    const overdue = this.#awaited.filter(({ foundAt }) => now - foundAt > LATE_MS);
    this.#awaited = this.#awaited.slice(overdue.length);
    const missed = overdue.filter(({ subjects }) => subjects.size > 0).map(({ foundAt }) => foundAt);
    // Changes from before the webhook was set up are not held against it.
    if (this.#isProven || this.#misses.length > 0) this.#misses.push(...missed);
    this.#misses = this.#misses.filter((time) => now - time <= MISS_COUNTS_MS);
    if (this.#misses.length > MISSES_FORGIVEN) this.doubt();
  }
}
