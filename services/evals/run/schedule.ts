/**
 * Works through `items` in order, up to `width` at once.
 *
 * Calls in flight reserve more than they will cost, so work that finds no room under the cap may fit once there is less
 * of it. It goes back to its place in line, and from then on one fewer runs at once. Work that finds no room even when
 * it is alone ends the whole. If `work` throws, its signal aborts the rest.
 */
export async function inOrder<Item>(
  items: readonly Item[],
  width: () => Promise<number>,
  interrupted: AbortSignal,
  work: (item: Item, signal: AbortSignal) => Promise<'done' | 'no_room'>,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([interrupted, failed.signal]);
  const waiting = new Set(items);
  const inHand = new Set<Promise<void>>();
  let narrowed = Infinity;
  let isFull = false;

  function start(item: Item, isAlone: boolean): void {
    waiting.delete(item);
    const working = work(item, signal)
      .then((result) => {
        if (result === 'done') return;
        waiting.add(item);
        narrowed = Math.max(1, Math.min(narrowed, inHand.size - 1));
        isFull = isAlone;
      })
      .catch((error) => failed.abort(error))
      .finally(() => inHand.delete(working));
    inHand.add(working);
  }

  while (waiting.size + inHand.size > 0 && !isFull && !signal.aborted) {
    const allowed = await width();
    const room = isFull ? 0 : Math.min(allowed, narrowed);
    for (const item of items) if (inHand.size < room && waiting.has(item)) start(item, narrowed === 1);
    if (inHand.size > 0) await Promise.race(inHand);
  }
  await Promise.all(inHand);
  failed.signal.throwIfAborted();
}
