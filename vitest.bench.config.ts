import { defineConfig } from 'vitest/config';

/** The benchmarks use the tests' doubles. They print figures, and fail only if the work that they time goes wrong. */
export default defineConfig({
  test: {
    include: ['bench/*.ts'],
    fileParallelism: false,
    disableConsoleIntercept: true,
    reporters: ['dot'],
    testTimeout: 3_600_000,
    hookTimeout: 300_000,
  },
});
