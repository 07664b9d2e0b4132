import type { RunStore, StoredTask, TaskStore } from '../../core/ports/store.ts';
import type { JournalEntry } from '../../core/run/journal.ts';

const PAGE = 200;

export interface StoredRun {
  task: StoredTask;
  entries: JournalEntry[];
}

/** Every run whose journal is still kept, a task's runs together and in order. One journal is in memory at a time. */
export async function* storedRuns(store: TaskStore, runs: RunStore): AsyncGenerator<StoredRun> {
  let cursor: number | null = null;
  do {
    const page = await store.list(cursor, PAGE);
    for (const id of page.ids) {
      const task = await store.load(id);
      for (const runId of task?.task?.runs ?? []) {
        const entries = (await runs.journal(runId))?.entries ?? [];
        if (task && entries.length > 0) yield { task, entries };
      }
    }
    cursor = page.next;
  } while (cursor !== null);
}
