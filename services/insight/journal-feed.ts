import type { RunStore } from '../../core/ports/store.ts';
import type { JournalEntry } from '../../core/run/journal.ts';

/** Reads the journals of a task's runs in order, giving each entry once. */
export class JournalFeed {
  readonly #runs: RunStore;
  readonly #read = new Map<string, { seq: number; isOver: boolean }>();

  /** The runs in `seen` are passed over. */
  constructor(runs: RunStore, seen: readonly string[] = []) {
    this.#runs = runs;
    for (const id of seen) this.#read.set(id, { seq: 0, isOver: true });
  }

  /** What these runs have recorded since the last call. */
  async *news(runIds: readonly string[]): AsyncGenerator<{ runId: string; entry: JournalEntry }> {
    for (const runId of runIds) {
      const { seq = 0, isOver = false } = this.#read.get(runId) ?? {};
      if (isOver) continue;
      const { entries, ended } = (await this.#runs.journal(runId, seq)) ?? { entries: [], ended: true };
      this.#read.set(runId, { seq: seq + entries.length, isOver: ended });
      for (const entry of entries) yield { runId, entry };
    }
  }
}
