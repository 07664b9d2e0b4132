import { expect, it } from 'vitest';
import { redactor } from '../../../support/redact.ts';
import { stepDiff } from '../../../workers/run/workspace/step-diff.ts';
import { createRepository } from '../../support/repository.ts';
import { startWork } from './clones.ts';

it("shows each step's own changes, within a bound, and never a secret", async () => {
  const work = await startWork(createRepository({ 'a.txt': 'one\n' }));
  const redact = redactor(() => ['a-secret-token', 'first line of a key\nsecond line']);
  const diffOf = async (command) => {
    await work.step(command);
    return stepDiff(work.workspace.lastDiff, redact);
  };

  expect(await diffOf('echo two >>a.txt')).toEqual({
    patch: expect.stringMatching(/\n one\n\+two\n$/),
    truncated: false,
  });
  expect((await diffOf('echo a-secret-token >ü.txt')).patch).toMatch(
    /^diff --git a\/ü.txt(?!.*a\.txt).*\+\[redacted\]\n$/s,
  );
  expect(await diffOf('git add --all; git commit -qm Only')).toBeUndefined();
  expect((await diffOf('mv a.txt b.txt')).patch).toContain('rename to b.txt');
  expect(await diffOf("printf 'first line of a key\\nsecond line' >key")).toEqual({ patch: '', truncated: true });
  expect(await diffOf('rm key')).toEqual({ patch: '', truncated: true });
  const long = await diffOf('seq 1 100000 >long.txt');
  expect(long).toEqual({ patch: expect.stringMatching(/\n\+\d+\n$/), truncated: true });
  expect(long.patch.length).toBeLessThanOrEqual(24_000);
});
