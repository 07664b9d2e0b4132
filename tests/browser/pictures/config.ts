import { defineConfig } from 'vitest/config';

/** `npm test -- --config tests/browser/pictures/config.ts` makes the pictures in docs/images again. */
export default defineConfig({ test: { include: ['tests/browser/pictures/take.ts'], testTimeout: 240_000 } });
