import type { Outage } from '../../core/errors.ts';
import type { BuiltInBoard } from '../../core/ports/board.ts';
import type { Clock } from '../../core/ports/clock.ts';
import type { LocalForge } from '../../core/ports/forge.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import type { RunStore, TaskStore } from '../../core/ports/store.ts';
import type { LiveWorkflow } from '../../core/settings.ts';

export interface ApiParts {
  workflow: LiveWorkflow;
  tasks: TaskStore;
  runs: RunStore;
  queue: Queue;
  /** Null when the workflow uses another board. */
  board: BuiltInBoard | null;
  /** Null when that repository uses another forge. */
  localForge(repoUrl: string): LocalForge | null;
  /** Why the store cannot be used, if it cannot. */
  storeOutage(): Outage | null;
  token: string;
  clock: Clock;
  log: Log;
}
