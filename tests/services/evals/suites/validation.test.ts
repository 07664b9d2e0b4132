import { expect, it } from 'vitest';
import { defectOf } from '../../../../services/evals/suites/validation.ts';

/** Each word of `story` is one run, with a comma between its checks. The runs take turns: untouched, then solved. */
it.each([
  ['failed passed failed passed', null],
  ['passed,failed passed,passed passed,failed passed,passed', null],
  ['passed,passed', 'passes_before'],
  ['failed passed,failed', 'fails_after'],
  ['flaky,failed', 'flaky'],
  ['failed flaky', 'flaky'],
  ['failed passed passed', 'flaky'],
  ['failed passed failed failed', 'flaky'],
])('judges checks that go "%s" as %s', async (story, reason) => {
  const runs = story.split(' ');
  const solution = Buffer.from('patch');
  const patches = [];
  const runChecks = async (_, patch) => runs[patches.push(patch) - 1].split(',').map((result) => ({ result }));
  const defect = await defectOf({ runChecks, exam: { log: { info() {} } } }, { solution }, 2);
  expect(defect?.reason ?? null).toBe(reason);
  expect(patches).toEqual(runs.map((_, index) => (index % 2 === 0 ? null : solution)));
});
