import { vi } from 'vitest';

/** Resolves with the first truthy result of `condition`. */
export function until(condition, timeout = 90_000) {
  return vi.waitFor(
    async () => {
      const result = await condition();
      if (!result) throw new Error(`Still not true: ${condition}`);
      return result;
    },
    { timeout, interval: 50 },
  );
}
