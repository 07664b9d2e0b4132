import { Outage, Refusal } from '../../core/errors.ts';
import { WATCH_BATCH } from '../../core/ports/forge.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Outside } from '../../core/ports/outside.ts';
import type { Consumer, Queue } from '../../core/ports/queue.ts';
import type { Leases, TaskStore } from '../../core/ports/store.ts';
import type { LiveWorkflow } from '../../core/settings.ts';
import { pause } from '../../support/backoff.ts';
import { pollBoard, type Report } from './poll-board.ts';
import { pollForge } from './poll-forge.ts';

const STANDBY_MS = 1_000;

export interface PollerParts {
  workflow: LiveWorkflow;
  store: TaskStore;
  leases: Leases;
  queue: Queue;
  outside: Outside;
  log: Log;
}

/** Polls the board and the forges while this process holds the lease on that, and stands by while another does. */
export async function startPoller(parts: PollerParts): Promise<Consumer> {
  const poller = new Poller(parts);
  await parts.queue.onPollRequested(() => poller.hurry());
  const unsubscribe = parts.workflow.onChange(() => poller.hurry());
  const stopping = new AbortController();
  const running = poller.run(stopping.signal);
  return {
    async close() {
      unsubscribe();
      stopping.abort();
      await running;
    },
  };
}

class Poller {
  private readonly parts: PollerParts;
  /** Each loop's rest, which starts before its poll so that a request made during the poll is not missed. */
  private readonly rests = new Set<AbortController>();
  /** The last failure of each source, so that a long outage is logged once. */
  private readonly failures = new Map<string, string>();

  constructor(parts: PollerParts) {
    this.parts = parts;
  }

  hurry(): void {
    for (const rest of this.rests) rest.abort();
  }

  async run(stopping: AbortSignal): Promise<void> {
    const lead = async (lost: AbortSignal) => {
      const signal = AbortSignal.any([lost, stopping]);
      signal.addEventListener('abort', () => this.hurry(), { once: true });
      // The loops are apart, so that a slow forge does not delay a card's move.
      await Promise.all([this.repeat(signal, () => this.pollBoard()), this.repeat(signal, () => this.pollForges())]);
    };
    while (!stopping.aborted) {
      await this.guard('Redis', () => this.parts.leases.hold('poller', lead));
      await pause(STANDBY_MS, stopping);
    }
  }

  private async repeat(signal: AbortSignal, poll: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      const rest = new AbortController();
      this.rests.add(rest);
      await Promise.all([poll(), pause(this.parts.workflow.current.settings.pollIntervalMs, rest.signal)]);
      this.rests.delete(rest);
    }
  }

  private readonly report: Report = async (taskId, observation) => {
    if (await this.parts.store.observe(taskId, observation)) await this.parts.queue.wake(taskId);
  };

  private pollBoard(): Promise<void> {
    const { outside, workflow, store } = this.parts;
    const { tracker } = workflow.current.settings;
    return this.guard('the board', async () => pollBoard(outside.board(), tracker, store, this.report));
  }

  private pollForges(): Promise<void> {
    const { outside, store } = this.parts;
    return this.guard('the pull requests', async () => {
      const batch = await store.nextToWatch(WATCH_BATCH);
      for (const repoUrl of new Set(batch.map((pull) => pull.repoUrl))) {
        const watched = batch.filter((pull) => pull.repoUrl === repoUrl);
        await this.guard(repoUrl, async () => pollForge(outside.forge(repoUrl), watched, this.report));
      }
    });
  }

  private async guard(source: string, poll: () => Promise<unknown>): Promise<void> {
    const { log } = this.parts;
    try {
      await poll();
      if (this.failures.delete(source)) log.info({}, `Polling ${source} works again.`);
    } catch (err) {
      if (this.failures.get(source) === String(err)) return;
      this.failures.set(source, String(err));
      if (err instanceof Outage) log.warn({}, err.message);
      else if (err instanceof Refusal) log.error({}, `${err.message} ${err.fix}`);
      else log.error({ err }, `Polling ${source} failed.`);
    }
  }
}
