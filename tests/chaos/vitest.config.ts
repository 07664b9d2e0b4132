import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/chaos/chaos.long.ts'],
    hookTimeout: 120_000,
    // The processes' logs would bury the summary. They are saved to a file instead.
    silent: true,
  },
});
