export class Cache {
  #load;
  #ttlMs;
  #now;
  #entries = new Map();

  constructor(load, { ttlMs, now = Date.now }) {
    this.#load = load;
    this.#ttlMs = ttlMs;
    this.#now = now;
  }

  async get(key) {
    const entry = this.#entries.get(key);
    if (entry && this.#now() < entry.expiresAt) return entry.value;
    const value = await this.#load(key);
    this.#entries.set(key, { value, expiresAt: this.#now() + this.#ttlMs });
    return value;
  }

  invalidate(key) {
    this.#entries.delete(key);
  }
}
