/** The end of a turn, which any of the things that go on in it may bring about. The first one counts. */
export class Ending<End> {
  /** Rejects with the error, if that is what ended the turn. */
  readonly reached: Promise<End>;
  readonly #over = new AbortController();
  readonly #pending = new Set<Promise<unknown>>();
  readonly #closed: Promise<void>;
  #isClosed = false;
  #failure: { error: unknown } | null = null;
  #resolve: (end: End) => void = () => {};
  #reject: (error: unknown) => void = () => {};
  #release: () => void = () => {};

  constructor() {
    this.reached = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#closed = new Promise((resolve) => {
      this.#release = resolve;
    });
  }

  get signal(): AbortSignal {
    return this.#over.signal;
  }

  get isOver(): boolean {
    return this.signal.aborted;
  }

  reach(end: End): undefined {
    this.#resolve(end);
    this.#over.abort();
  }

  fail(error: unknown): undefined {
    this.#failure ??= { error };
    this.#reject(error);
    this.#over.abort();
  }

  /** Does work for the turn until it is closed. An error ends the turn. */
  async track(work: () => Promise<unknown>): Promise<void> {
    if (this.#isClosed) return;
    const pending = work().catch((error) => this.fail(error));
    this.#pending.add(pending);
    await pending;
    this.#pending.delete(pending);
  }

  /** Answers the agent. Once the turn is over it is kept waiting, and gets `fallback` only when it has been stopped. */
  async answer<Answer>(work: () => Promise<Answer | undefined>, fallback: Answer): Promise<Answer> {
    let answer: Answer | undefined;
    if (!this.isOver) {
      await this.track(async () => {
        answer = await work();
      });
    }
    return answer ?? this.#closed.then(() => fallback);
  }

  /** After this, nothing more is recorded. Throws the first error of any work, since no step may follow one. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#release();
    await Promise.all(this.#pending);
    if (this.#failure) throw this.#failure.error;
  }
}
