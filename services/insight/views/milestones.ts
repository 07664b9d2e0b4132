import type { RunStore } from '../../../core/ports/store.ts';
import type { JournalEntry } from '../../../core/run/journal.ts';
import { Recent } from '../../../support/recent.ts';
import { inTurn } from './in-turn.ts';

const KEPT_RUNS = 300;
const MILESTONES: readonly JournalEntry['type'][] = ['prepared', 'note', 'check', 'ended'];

/** The few entries of journals that a task's views need. Each entry is read once, however often they are asked for. */
export class Milestones {
  readonly #runs: RunStore;
  readonly #readers = new Recent<() => Promise<JournalEntry[]>>(KEPT_RUNS);

  constructor(runs: RunStore) {
    this.#runs = runs;
  }

  /** In order, and one journal at a time, since each may be large. */
  async of(runIds: readonly string[]): Promise<(JournalEntry & { runId: string })[]> {
    const found = [];
    for (const runId of runIds) {
      const entries = await this.#readers.get(runId, () => this.#follow(runId))();
      found.push(...entries.map((entry) => ({ ...entry, runId })));
    }
    return found;
  }

  #follow(runId: string): () => Promise<JournalEntry[]> {
    const kept: JournalEntry[] = [];
    let [cursor, isWhole] = [0, false];
    const refresh = inTurn(async () => {
      if (isWhole) return;
      const { entries, ended } = (await this.#runs.journal(runId, cursor)) ?? { entries: [], ended: false };
      kept.push(...entries.filter(({ type }) => MILESTONES.includes(type)));
      [cursor, isWhole] = [cursor + entries.length, ended];
    });
    return () => refresh().then(() => kept);
  }
}
