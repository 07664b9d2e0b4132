/** Keeps the values of the keys that were last asked for, until their weights add up to `capacity`. */
export class Recent<Value> {
  readonly #capacity: number;
  readonly #weigh: (value: Value) => number;
  readonly #values = new Map<string, Value>();
  #weight = 0;

  constructor(capacity: number, weigh: (value: Value) => number = () => 1) {
    this.#capacity = capacity;
    this.#weigh = weigh;
  }

  get(key: string, make: () => Value): Value {
    return this.find(key) ?? this.keep(key, make());
  }

  find(key: string): Value | undefined {
    const value = this.#values.get(key);
    return value === undefined ? undefined : this.keep(key, value);
  }

  keep(key: string, value: Value): Value {
    this.forget(key);
    if (this.#weigh(value) > this.#capacity) return value;
    this.#values.set(key, value);
    this.#weight += this.#weigh(value);
    for (const oldest of this.#values.keys()) {
      if (this.#weight <= this.#capacity) break;
      this.forget(oldest);
    }
    return value;
  }

  forget(key: string): void {
    const value = this.#values.get(key);
    if (value !== undefined) this.#weight -= this.#weigh(value);
    this.#values.delete(key);
  }
}
