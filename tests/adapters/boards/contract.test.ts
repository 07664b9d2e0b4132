import { describe } from 'vitest';
import { boardContract } from './contract.ts';
import { linearDriver, localDriver } from './drivers.ts';

describe.each([
  ['the built-in board', localDriver],
  ['Linear', () => linearDriver()],
  ['Linear, where a comment touches its issue', () => linearDriver({ commentsTouchIssue: true })],
])('%s', (_name, startDriver) => boardContract(startDriver));
