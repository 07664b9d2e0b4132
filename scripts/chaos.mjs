// `npm run chaos -- [--seed N] [--issues N]`. See tests/chaos/chaos.long.ts.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { test } from './setup/commands.mjs';

function readOptions() {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: String(randomInt(1, 1_000_000)) },
      issues: { type: 'string', default: '200' },
    },
  });
  for (const [name, value] of Object.entries(values)) {
    if (!/^[1-9]\d*$/.test(value)) throw new Error(`--${name} takes a whole number above 0, not "${value}".`);
  }
  return values;
}

try {
  const { seed, issues } = readOptions();
  Object.assign(process.env, { CHAOS_SEED: seed, CHAOS_ISSUES: issues });
} catch (error) {
  console.error(`${error.message}\nUsage: npm run chaos -- [--seed N] [--issues N]`);
  process.exit(2);
}
// The processes' logs would bury the summary, so a failed run saves them to a file instead.
await test(['tests/chaos/chaos.long.ts', '--config', 'vitest.long.config.ts', '--silent']);
