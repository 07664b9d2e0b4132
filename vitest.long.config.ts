import { defineConfig } from 'vitest/config';

/** Suites that take minutes and the whole machine: crash points, chaos and Compose. */
export default defineConfig({
  test: {
    include: ['tests/**/*.long.ts'],
    fileParallelism: false,
    testTimeout: 1_200_000,
    hookTimeout: 300_000,
  },
});
