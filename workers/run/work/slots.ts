/** Holds all workers together to a model's `max_concurrent_calls`. */

import type { MeteredCall } from '../../../core/ports/agent.ts';
import { pause } from '../../../support/backoff.ts';
import { takeAny } from '../leases.ts';
import type { Run } from '../run.ts';

const LOOK_AGAIN_MS = 100;
/** Shorter waits come and go too fast to be worth an edit of the status comment. */
const SHOWN_AFTER_MS = 30_000;

/** Runs `work` once a slot is free. A dead worker's slot is freed with its lease. */
export async function inSlot<Result>(run: Run, { name, slots }: MeteredCall['model'], work: () => Promise<Result>) {
  if (!slots) return work();
  const { recorder, clock } = run;
  const showFrom = clock.now() + SHOWN_AFTER_MS;
  let isShown = false;
  const wait = async () => {
    isShown ||= clock.now() >= showFrom;
    if (isShown) await recorder.report({ busyModel: name });
    await pauseUnlessInterrupted(run);
  };

  const names = Array.from({ length: slots.count }, (_, index) => `model ${slots.pool} ${index}`);
  // Only the one at the door may take a slot, or a run with quick tools would always get its own back.
  const leaveDoor = await takeAny(run.leases, [`model ${slots.pool} door`], wait);
  const leaveSlot = await takeAny(run.leases, names, wait).finally(leaveDoor);
  try {
    if (isShown) await recorder.report();
    return await work();
  } finally {
    await leaveSlot();
  }
}

async function pauseUnlessInterrupted({ signal, stopping }: Run): Promise<void> {
  await pause(LOOK_AGAIN_MS * (0.5 + Math.random()), signal);
  signal.throwIfAborted();
  stopping.throwIfAborted();
}
