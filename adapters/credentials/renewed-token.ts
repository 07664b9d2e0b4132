import type { TokenSource } from './token-source.ts';

export interface Grant {
  token: string;
  /** A duration, since the issuer's clock may not agree with ours. */
  lifetimeMs: number;
}

const RENEW_AHEAD_MS = 5 * 60_000;
const MOST_REMEMBERED = 10;

/** A token that expires. It lives in this process's memory alone, and callers who need a new one share one request. */
export class RenewedToken {
  readonly #issue: () => Promise<Grant>;
  #held: { token: string; renewAt: number } | undefined;
  #renewing: Promise<string> | undefined;
  #recent: readonly string[] = [];

  constructor(issue: () => Promise<Grant>) {
    this.#issue = issue;
  }

  readonly source: TokenSource = async (refused) => {
    if (this.#held?.token === refused) this.#held = undefined;
    if (this.#held && Date.now() < this.#held.renewAt) return this.#held.token;
    this.#renewing ??= this.#renew().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  };

  /** For redaction. A token that has been replaced may still be valid, and still be in a request. */
  get recent(): readonly string[] {
    return this.#recent;
  }

  async #renew(): Promise<string> {
    const askedAt = Date.now();
    const { token, lifetimeMs } = await this.#issue();
    this.#held = { token, renewAt: askedAt + lifetimeMs - Math.min(RENEW_AHEAD_MS, lifetimeMs / 2) };
    this.#recent = [...this.#recent, token].slice(-MOST_REMEMBERED);
    return token;
  }
}
