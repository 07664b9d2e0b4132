import { messageOf } from '../../core/errors.ts';
import { WATCH_BATCH } from '../../core/ports/forge.ts';
import type { Consumer } from '../../core/ports/queue.ts';
import { pause } from '../../support/backoff.ts';
import type { ControlParts } from '../control-parts.ts';
import { pollBoard, type Report } from './poll-board.ts';
import { pollForge } from './poll-forge.ts';
import { Sources } from './sources.ts';

const STANDBY_MS = 1_000;

/** Polls the board and the forges while this process holds the lease on that, and stands by while another does. */
export async function startPoller(parts: ControlParts): Promise<Consumer> {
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
  private readonly parts: ControlParts;
  /** Each loop's rest, which starts before its poll so that a request made during the poll is not missed. */
  private readonly rests = new Set<AbortController>();
  private sources: Sources;

  constructor(parts: ControlParts) {
    this.parts = parts;
    this.sources = new Sources(parts);
  }

  hurry(): void {
    for (const rest of this.rests) rest.abort();
  }

  async run(stopping: AbortSignal): Promise<void> {
    const lead = async (lost: AbortSignal) => {
      // Another process may have led meanwhile, and recorded outages of its own.
      this.sources = new Sources(this.parts);
      const signal = AbortSignal.any([lost, stopping]);
      signal.addEventListener('abort', () => this.hurry(), { once: true });
      // The loops are apart, so that a slow forge does not delay a card's move.
      await Promise.all([this.repeat(signal, () => this.pollBoard()), this.repeat(signal, () => this.pollForges())]);
    };
    while (!stopping.aborted) {
      await this.parts.leases.hold('poller', lead).catch(this.logFailure);
      await pause(STANDBY_MS, stopping);
    }
  }

  private async repeat(signal: AbortSignal, poll: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      const rest = new AbortController();
      this.rests.add(rest);
      await Promise.all([
        poll().catch(this.logFailure),
        pause(this.parts.workflow.current.settings.pollIntervalMs, rest.signal),
      ]);
      this.rests.delete(rest);
    }
  }

  private readonly report: Report = async (taskId, observation) => {
    if (await this.parts.store.observe(taskId, observation)) await this.parts.queue.wake(taskId);
  };

  private pollBoard(): Promise<void> {
    return this.sources.poll('board', () => pollBoard(this.parts, this.report));
  }

  private async pollForges(): Promise<void> {
    const { outside, store, log } = this.parts;
    const batch = await store.nextToWatch(WATCH_BATCH);
    for (const repoUrl of new Set(batch.map((pull) => pull.repoUrl))) {
      const watched = batch.filter((pull) => pull.repoUrl === repoUrl);
      await this.sources.poll(repoUrl, async () => {
        const errors = await pollForge(outside.forge(repoUrl), watched, this.report);
        for (const error of errors)
          log.warn({ source: repoUrl }, `A pull request could not be read: ${messageOf(error)}`);
      });
    }
  }

  private readonly logFailure = (err: unknown) => this.parts.log.error({ err }, 'The poller failed, and tries again.');
}
