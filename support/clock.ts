import type { Clock } from '../core/ports/clock.ts';

const TICK_MS = 500;
/** A longer gap between two ticks means that the process was not running. */
const LONGEST_GAP_MS = 2_000;

export function startClock(): Clock {
  let lastTick = performance.now();
  let awakeMs = 0;
  const awake = () => {
    const now = performance.now();
    awakeMs += Math.min(now - lastTick, LONGEST_GAP_MS);
    lastTick = now;
    return Math.round(awakeMs);
  };
  setInterval(awake, TICK_MS).unref();
  return { now: Date.now, awake };
}
