import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Folders whose tests mostly start the built program, containers or a browser. */
const END_TO_END = 'tests/{e2e,browser,scripts,workers/sandbox}/**/*.test.ts';

const common = {
  isolate: false,
  // Starting a child takes longer the more memory its parent has, so garbage is not left to pile up.
  execArgv: ['--heap-growing-percent=40'],
  setupFiles: ['tests/support/fresh-start.ts'],
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    // They start in the order of their names, so the short files fill the time in which the last long ones end.
    projects: [
      { test: { ...common, name: 'e2e', include: [END_TO_END] } },
      { test: { ...common, name: 'parts', include: ['tests/**/*.test.ts'], exclude: [END_TO_END] } },
    ],
    // Much of a test's time goes on waiting for other processes, so even two cores can run four.
    maxWorkers: Math.max(4, availableParallelism() - 1),
  },
});
