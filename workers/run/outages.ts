import { Outage } from '../../core/errors.ts';
import { backoffMs, pause } from '../../support/backoff.ts';
import type { Run } from './run.ts';

/** Tries `work` until no outage is in its way, and shows the outage as the task's reason meanwhile. */
export async function despiteOutages<Result>(run: Run, work: () => Promise<Result>): Promise<Result> {
  const { recorder, clock, log } = run;
  let since: number | undefined;
  for (let failures = 1; ; failures++) {
    try {
      const result = await work();
      if (since !== undefined) await recorder.report();
      return result;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      since ??= clock.now();
      log.warn({ failures }, error.message);
      await recorder.report({ outage: { message: error.message, since } });
      const interruption = AbortSignal.any([run.signal, run.stopping]);
      await pause(Math.max(backoffMs(failures), (error.retryAt ?? 0) - clock.now()), interruption);
      interruption.throwIfAborted();
    }
  }
}
