import type { Clock } from '../core/ports/clock.ts';
import type { Log } from '../core/ports/log.ts';
import type { Outside } from '../core/ports/outside.ts';
import type { Queue } from '../core/ports/queue.ts';
import type { Leases, TaskStore } from '../core/ports/store.ts';
import type { LiveWorkflow } from '../core/settings.ts';
import type { Redact } from '../support/redact.ts';

/** What the poller and the reconciler work with. */
export interface ControlParts {
  workflow: LiveWorkflow;
  store: TaskStore;
  leases: Leases;
  queue: Queue;
  outside: Outside;
  clock: Clock;
  redact: Redact;
  log: Log;
}

/** Enough to reconcile one task. */
export type DecidingParts = Omit<ControlParts, 'queue'> & { queue: Pick<Queue, 'dispatch'> };
