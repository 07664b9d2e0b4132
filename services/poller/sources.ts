import { messageOf, Outage, Refusal } from '../../core/errors.ts';
import { backoffMs } from '../../support/backoff.ts';
import type { ControlParts } from '../control-parts.ts';

/** One failed poll is weather. This many in a row are an outage, which every task that it holds up then shows. */
const FAILURES_TO_SHOW = 3;
/** About two minutes' worth. The board's own outage never shows on the card, which could be told only once it was over. */
const FAILURES_TO_SHOW_ON_CARD = 10;

interface Trouble {
  message: string;
  failures: number;
  retryAt: number;
}

/** Keeps track of which of the polled services are failing, backs off from them, and says so once. */
export class Sources {
  readonly #parts: ControlParts;
  /** Null for a source that works. One that is absent has not been polled by this leader. */
  readonly #troubles = new Map<string, Trouble | null>();

  constructor(parts: ControlParts) {
    this.#parts = parts;
  }

  /** `source` is `board`, or a repository's URL. Returns false if the poll failed, or had to be left out. */
  async poll(source: string, poll: () => Promise<void>): Promise<boolean> {
    const { clock, log } = this.#parts;
    const before = this.#troubles.get(source);
    if (before && clock.now() < before.retryAt) return false;
    try {
      await poll();
    } catch (error) {
      await this.#noteFailure(source, error, before);
      return false;
    }
    await this.#parts.store.notePoll(source);
    if (before) log.info({ source }, 'Polling works again.');
    if (before !== null) await this.#parts.store.setOutage(source, null);
    this.#troubles.set(source, null);
    return true;
  }

  async #noteFailure(source: string, err: unknown, before: Trouble | null | undefined): Promise<void> {
    const { clock, log, redact } = this.#parts;
    const message = redact(err instanceof Refusal ? `${err.message} ${err.fix}` : messageOf(err));
    const failures = (before?.failures ?? 0) + 1;
    // The first few go at the usual pace, so that one lost reply delays nothing.
    const retryAt = failures < FAILURES_TO_SHOW ? 0 : clock.now() + backoffMs(failures - FAILURES_TO_SHOW + 1);
    this.#troubles.set(source, { message, failures, retryAt });

    const isNew = message !== before?.message;
    if (isNew && err instanceof Outage) log.warn({ source }, message);
    else if (isNew) log.error({ source, ...(err instanceof Refusal ? {} : { err }) }, message);
    const showsOnCard = source !== 'board' && failures >= FAILURES_TO_SHOW_ON_CARD;
    if (failures >= FAILURES_TO_SHOW) await this.#parts.store.setOutage(source, { message, showsOnCard });
  }
}
