const HOUR_MS = 3_600_000;
/** Of the hourly points, or of what is left of them if that is less. The rest is for pull requests and for other programs. */
const SHARE = 0.5;
/** How much of its share that it did not use it may make up for at once. */
const BURST_MS = 10 * 60_000;

/** As GraphQL reports it. */
export interface RateLimit {
  cost: number;
  limit: number;
  remaining: number;
  resetAt: string;
}

export const RATE_LIMIT = 'rateLimit { cost limit remaining resetAt }';

/** Spaces out scans of a project so that they keep to a share of the rate limit. Times are on GitHub's clock. */
export class Pace {
  #nextAt = 0;

  allows(now: number): boolean {
    return now >= this.#nextAt;
  }

  /** Null is from a server that has no rate limit. */
  charge(spent: RateLimit | null, now: number): void {
    if (!spent) return;
    const untilReset = Math.max(0, Date.parse(spent.resetAt) - now);
    const msPerPoint = Math.max(HOUR_MS / spent.limit, untilReset / Math.max(1, spent.remaining)) / SHARE;
    this.#nextAt = Math.min(Math.max(this.#nextAt, now - BURST_MS) + spent.cost * msPerPoint, now + HOUR_MS);
  }
}
