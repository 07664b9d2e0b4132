import { expect, test } from 'vitest';
import { SharedWork } from '../../../workers/sandbox/shared-work.ts';

test('one who joins late hears what the work has said so far, and shares its result', async () => {
  const shared = new SharedWork();
  const [early, late] = [[], []];
  const work = async (tell) => {
    tell('Building.');
    await null;
    tell('Built.');
    return {};
  };
  const [first, second] = await Promise.all(
    [early, late].map((lines) => shared.join('a', (line) => lines.push(line), work)),
  );
  expect(second).toBe(first);
  expect(late).toEqual(['Building.', 'Built.']);
  expect(early).toEqual(late);
});
