import type { Issue } from '../../core/issue.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Heartbeat, Monitor } from '../../core/ports/monitor.ts';
import type { Consumer, Queue } from '../../core/ports/queue.ts';
import type { Leases } from '../../core/ports/store.ts';

type Work = Parameters<Queue['consumeRuns']>[0];

interface OwnQueueParts {
  shared: Queue;
  /** Any of the service's workers may take a run, so it gets none unless they are all fit. */
  isFit?(worker: Heartbeat): boolean;
  monitor: Monitor;
  leases: Leases;
  log: Log;
}

/**
 * The queue, for a process that tends its own runs and must take no other's work. Its runs go to the service's workers if
 * there are any, within their limit, and are otherwise done here.
 */
export class OwnQueue implements Pick<Queue, 'wake' | 'dispatch' | 'consumeRuns'> {
  readonly #parts: OwnQueueParts;
  readonly #inHand = new Map<string, Promise<unknown>>();
  #work: Work | null = null;

  constructor(parts: OwnQueueParts) {
    this.#parts = parts;
  }

  /** Whoever tends the task looks for itself whether it is due. */
  async wake(): Promise<void> {}

  async usesService(): Promise<boolean> {
    const { monitor, isFit = () => true } = this.#parts;
    const workers = (await monitor.processes()).filter(({ isWorker }) => isWorker);
    return workers.length > 0 && workers.every(isFit);
  }

  async dispatch(runId: string, issue: Pick<Issue, 'priority' | 'createdAt'>): Promise<void> {
    const { shared, leases, log } = this.#parts;
    if (this.#inHand.has(runId)) return;
    if (await this.usesService()) return shared.dispatch(runId, issue);
    // Two commands may tend one task. With no lock, each would keep taking the run from the other.
    const working = leases
      .hold(`direct:${runId}`, async () => void (await this.#work?.(runId)))
      .catch((err) => log.error({ err }, 'The run failed, and is tried again.'))
      .finally(() => this.#inHand.delete(runId));
    this.#inHand.set(runId, working);
  }

  consumeRuns(work: Work): Consumer {
    this.#work = work;
    return {
      close: async () => {
        this.#work = null;
        await Promise.all(this.#inHand.values());
      },
    };
  }
}
