/**
 * Keeps one adapter for each set of settings, since adapters remember what they have learnt. A reload that changes
 * the settings or a key gets a new one.
 */
export class Memo<Adapter> {
  readonly #made = new Map<string, Adapter>();

  get(settings: unknown, make: () => Adapter): Adapter {
    const key = JSON.stringify(settings);
    const adapter = this.#made.get(key) ?? make();
    this.#made.set(key, adapter);
    return adapter;
  }
}
