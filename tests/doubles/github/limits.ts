const HOURLY = 5000;

/** GitHub's rate limits. Use is counted, but a limit is reached only when a test says so. */
export class Limits {
  used = { core: 0, graphql: 0 };
  #limit = { until: 0 };

  /** `kind` is `primary`, `secondary`, or `unannounced` for a secondary limit that names no time. */
  reach(ms, kind) {
    this.#limit = { until: Date.now() + ms, kind };
  }

  /** The reply that turns a call away, if a limit holds. Otherwise the call is counted. */
  admit({ resource, cost }) {
    const { until, kind } = this.#limit;
    if (Date.now() >= until) {
      this.used[resource] += cost;
      return null;
    }
    if (kind !== 'primary') {
      const headers = kind === 'secondary' ? { 'retry-after': Math.ceil((until - Date.now()) / 1000) } : {};
      return { status: 403, headers, body: { message: 'You have exceeded a secondary rate limit.' } };
    }
    const message = 'API rate limit exceeded for user ID 1.';
    if (resource === 'graphql') return { status: 200, body: { errors: [{ type: 'RATE_LIMITED', message }] } };
    return { status: 403, body: { message } };
  }

  /** As GraphQL reports it. */
  object(cost, now) {
    const resetAt = new Date(now + 3_600_000).toISOString();
    return { cost, limit: HOURLY, remaining: Math.max(1, HOURLY - this.used.graphql), resetAt };
  }

  headers(resource) {
    const isSpent = this.#limit.kind === 'primary' && Date.now() < this.#limit.until;
    const remaining = isSpent ? 0 : Math.max(1, HOURLY - this.used[resource]);
    return {
      'x-ratelimit-resource': resource,
      'x-ratelimit-limit': HOURLY,
      'x-ratelimit-remaining': remaining,
      'x-ratelimit-used': HOURLY - remaining,
      'x-ratelimit-reset': Math.ceil((isSpent ? this.#limit.until : Date.now() + 3_600_000) / 1000),
    };
  }
}
