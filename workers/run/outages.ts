import { messageOf, Outage, Refusal } from '../../core/errors.ts';
import { backoffMs, pause } from '../../support/backoff.ts';
import { isDiskFull } from '../../support/disk.ts';
import type { Run } from './run.ts';

/** A full disk can show in any error: git's in a sandbox, a failed build's, or a file system's. */
function asOutage(error: unknown): Outage | null {
  if (error instanceof Outage) return error;
  const output = error instanceof Refusal ? error.output : '';
  return isDiskFull(`${messageOf(error)} ${output}`)
    ? new Outage('Disk space', 'a disk is full. Free some space')
    : null;
}

/** Tries `work` until no outage is in its way, and shows the outage as the task's reason meanwhile. */
export async function despiteOutages<Result>(run: Run, work: () => Promise<Result>): Promise<Result> {
  const { recorder, clock, log } = run;
  let since: number | undefined;
  for (let failures = 1; ; failures++) {
    try {
      const result = await work();
      if (since !== undefined) await recorder.report();
      return result;
    } catch (cause) {
      const error = asOutage(cause);
      // A refusal is an answer too, and its caller may go on.
      if (!error && cause instanceof Refusal && since !== undefined) await recorder.report();
      if (!error) throw cause;
      since ??= clock.now();
      log.warn({ failures }, error.message);
      await recorder.report({ outage: { message: error.message, since } });
      const interruption = AbortSignal.any([run.signal, run.stopping]);
      await pause(Math.max(backoffMs(failures), (error.retryAt ?? 0) - clock.now()), interruption);
      interruption.throwIfAborted();
    }
  }
}
