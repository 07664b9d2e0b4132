import { types } from 'node:util';
import { vi } from 'vitest';

/** Resolves with the first truthy result of `condition`. */
export function until(condition, timeout = 90_000) {
  // An asynchronous condition asks another process, which slows both down.
  const interval = types.isAsyncFunction(condition) ? 125 : 50;
  return vi.waitFor(
    async () => {
      const result = await condition();
      if (!result) throw new Error(`Still not true: ${condition}`);
      return result;
    },
    { timeout, interval },
  );
}
