const INTERVAL_MS = 1000;

const reads = new Set<() => Promise<void>>();

/** Calls `read`, which must not throw, now and at each interval that the page is in sight. Returns the way to stop. */
export function poll(read: () => Promise<void>, intervalMs = INTERVAL_MS): () => void {
  async function repeat(isFirst: boolean) {
    if (!reads.has(read)) return;
    if (isFirst || !document.hidden) await read();
    setTimeout(repeat, intervalMs, false);
  }
  reads.add(read);
  void repeat(true);
  return () => reads.delete(read);
}

/** Reads again all that is showing. */
export async function refresh(): Promise<void> {
  await Promise.all([...reads].map((read) => read()));
}

document.addEventListener('visibilitychange', () => document.hidden || refresh());
