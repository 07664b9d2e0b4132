/**
 * Makes a refresh safe to ask for from many requests. Each caller gets a pass that began after its call, so it sees its
 * own writes, and all who call during one pass share the next.
 */
export function inTurn(refresh: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let next: Promise<void> | null = null;
  const begin = () => {
    next = null;
    running = refresh();
    return running;
  };
  return () => {
    next ??= running.then(begin, begin);
    return next;
  };
}
