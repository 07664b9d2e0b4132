import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadSuite } from '../../../../config/suite/load.ts';
import { hasPrograms } from '../../../support/programs.ts';
import { git, writeFiles } from '../../../support/repository.ts';
import { scratchDir } from '../../../support/scratch.ts';

const { suite, warnings } = await loadSuite('starter');

const lay = (dir, files) => writeFiles(dir, Object.fromEntries(files.map(({ path, content }) => [path, content])));

function run(dir, command) {
  const env = { PATH: process.env.PATH, PYTHONDONTWRITEBYTECODE: '1' };
  const { status, stdout, stderr } = spawnSync('bash', ['-c', command], { cwd: dir, env, encoding: 'utf8' });
  return { hasPassed: status === 0, output: stdout + stderr };
}

describe('the starter suite', () => {
  it('has a dozen cases or more, in several languages', () => {
    expect(warnings).toEqual([]);
    expect(suite.cases.length).toBeGreaterThanOrEqual(12);
    expect(new Set(suite.cases.map(({ checks }) => checks[0].run.split(' ')[0])).size).toBeGreaterThanOrEqual(3);
  });

  for (const { id, start, hidden, checks, solution } of suite.cases) {
    const check = checks.map((each) => each.run).join(' && ');
    it.skipIf(!hasPrograms(check.split(' ')[0]))(`${id} fails untouched, and passes with its solution`, () => {
      const [untouched, solved] = [scratchDir(), scratchDir()];
      lay(untouched, [...start.files, ...hidden]);
      expect(run(untouched, check).hasPassed).toBe(false);

      lay(solved, start.files);
      const patch = join(scratchDir(), 'solution.patch');
      writeFileSync(patch, solution);
      git(solved, 'apply', patch);
      const [, visible] = /Run the tests with `(.+)`/.exec(readFileSync(join(solved, 'README.md'), 'utf8'));
      // That is the script, and npm takes longer to start than it takes to run.
      expect(run(solved, visible.replace('npm test', 'node --test'))).toMatchObject({ hasPassed: true });
      lay(solved, hidden);
      expect(run(solved, check)).toMatchObject({ hasPassed: true });
    });
  }
});
