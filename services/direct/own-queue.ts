import type { Issue } from '../../core/issue.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Monitor } from '../../core/ports/monitor.ts';
import type { Consumer, Queue } from '../../core/ports/queue.ts';

type Work = Parameters<Queue['consumeRuns']>[0];

/**
 * The queue, for a process that tends one task and must take no other's work. Its runs go to the service's workers if
 * there are any, within their limit, and are otherwise done here.
 */
export class OwnQueue implements Pick<Queue, 'wake' | 'dispatch' | 'consumeRuns'> {
  readonly #shared: Queue;
  readonly #monitor: Monitor;
  readonly #log: Log;
  readonly #inHand = new Map<string, Promise<unknown>>();
  #work: Work | null = null;

  constructor(shared: Queue, monitor: Monitor, log: Log) {
    this.#shared = shared;
    this.#monitor = monitor;
    this.#log = log;
  }

  /** Whoever tends the task looks for itself whether it is due. */
  async wake(): Promise<void> {}

  async dispatch(runId: string, issue: Pick<Issue, 'priority' | 'createdAt'>): Promise<void> {
    if (this.#inHand.has(runId)) return;
    const hasWorkers = (await this.#monitor.processes()).some(({ isWorker }) => isWorker);
    if (hasWorkers) return this.#shared.dispatch(runId, issue);
    const working = this.#work?.(runId).catch((err) => this.#log.error({ err }, 'The run failed, and is tried again.'));
    if (working)
      this.#inHand.set(
        runId,
        working.finally(() => this.#inHand.delete(runId)),
      );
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
