import type { Leases } from '../../core/ports/store.ts';

type Release = () => Promise<unknown>;

/** Calls `wait` until one of the leases is free, and returns the way to give it up. */
export async function takeAny(leases: Leases, names: readonly string[], wait: () => Promise<void>): Promise<Release> {
  for (; ; await wait()) {
    for (const name of names) {
      const release = await take(leases, name);
      if (release) return release;
    }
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
