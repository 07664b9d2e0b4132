import type { Duplex } from 'node:stream';

/** Joins two streams into one connection. Each direction can end by itself; if either stream fails, both close. */
export function splice(one: Duplex, other: Duplex): void {
  forward(one, other);
  forward(other, one);
}

function forward(from: Duplex, to: Duplex): void {
  const onClosed = () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
  from.on('error', () => to.destroy());
  if (from.destroyed) onClosed();
  else from.once('close', onClosed).pipe(to);
}
