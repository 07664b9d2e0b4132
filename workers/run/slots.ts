/** Holds all workers together to a model's `max_concurrent_calls`. */

import type { MeteredCall } from '../../core/ports/agent.ts';
import type { Leases } from '../../core/ports/store.ts';
import { pause } from '../../support/backoff.ts';
import type { Run } from './run.ts';

const LOOK_AGAIN_MS = 100;

type Release = () => Promise<unknown>;

/** Runs `work` once a slot is free. A dead worker's slot is freed with its lease. */
export async function inSlot<Result>(run: Run, { slots }: MeteredCall['model'], work: () => Promise<Result>) {
  if (!slots) return work();
  const names = Array.from({ length: slots.count }, (_, index) => `model ${slots.pool} ${index}`);
  // Only the one at the door may take a slot, or a run with quick tools would always get its own back.
  const leaveDoor = await waitForAny(run, [`model ${slots.pool} door`]);
  const leaveSlot = await waitForAny(run, names).finally(leaveDoor);
  try {
    return await work();
  } finally {
    await leaveSlot();
  }
}

async function waitForAny({ leases, signal, stopping }: Run, names: readonly string[]): Promise<Release> {
  const interruption = AbortSignal.any([signal, stopping]);
  for (;;) {
    for (const name of names) {
      const release = await take(leases, name);
      if (release) return release;
    }
    await pause(LOOK_AGAIN_MS * (0.5 + Math.random()), interruption);
    interruption.throwIfAborted();
  }
}

/** Null if someone else holds the lease. One that cannot be released runs out by itself. */
function take(leases: Leases, name: string): Promise<Release | null> {
  return new Promise((resolve, reject) => {
    const untilReleased = () =>
      new Promise<void>((end) =>
        resolve(() => {
          end();
          return held.catch(() => {});
        }),
      );
    const held: Promise<boolean> = leases.hold(name, untilReleased);
    held.then(() => resolve(null), reject);
  });
}
