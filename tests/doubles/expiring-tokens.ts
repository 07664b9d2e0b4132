import { randomBytes } from 'node:crypto';

/** The tokens that a service has issued. `now` is the service's clock. */
export class ExpiringTokens {
  #expiries = new Map();

  constructor(prefix, now) {
    this.prefix = prefix;
    this.now = now;
  }

  get issued() {
    return [...this.#expiries.keys()];
  }

  get valid() {
    return this.issued.filter((token) => this.now() < this.#expiries.get(token));
  }

  issue(lifetimeMs) {
    const token = this.prefix + randomBytes(32).toString('hex');
    this.#expiries.set(token, this.now() + lifetimeMs);
    return { token, expiresAt: this.#expiries.get(token) };
  }

  expireAll() {
    for (const token of this.issued) this.#expiries.set(token, 0);
  }
}
