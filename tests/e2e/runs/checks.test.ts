import { expect, it } from 'vitest';
import { createRepository } from '../../support/repository.ts';
import { bash, finish, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { byTitle, newsFor, noticesOnce, recorded, settles } from './support.ts';

const resultsOf = async (world, issue) => (await recorded(world, issue, 'check')).map(({ result }) => result);

it('reports a flake as one, but not a check that passes only on files that its first try changed', async () => {
  const flaky = 'test -e "$TMPDIR/tried" || { touch "$TMPDIR/tried"; exit 1; }';
  const formatter = 'grep -qx tidy code.txt || { echo tidy >code.txt; echo Reformatted; exit 1; }';
  const snapshots = 'test -e code.snap || { touch code.snap; echo "Wrote a snapshot"; exit 1; }';
  const world = await startWorld({
    repo: { checks: ['echo built >built.txt', `${flaky}; test -e built.txt`, formatter, snapshots] },
    script: [write('code.txt', 'messy\n'), finish(), bash('echo tidy >code.txt; touch code.snap'), finish()],
  });
  const issue = await world.ready();
  expect(await settles(world, issue, 'review')).toMatchObject({ verification: 'passed' });
  expect(await resultsOf(world, issue)).toEqual([
    ...['passed', 'flaky', 'failed', 'failed'],
    ...['passed', 'flaky', 'passed', 'passed'],
  ]);
  expect(newsFor(world)[2]).toMatch(/They failed:.*\nReformatted.*\nWrote a snapshot/s);
  expect((await world.pull(issue)).body).toMatch(/tried.*\| ⚠️ flaky: failed once, then passed \|/);
});

it('fails a check that fails in a pipe, on an early line or by time, and bounds the repairs', async () => {
  const world = await startWorld({
    repo: { checks: ['false | cat', 'false\ntrue', { run: 'sleep 600', timeout_minutes: 0.002 }, 'true'] },
    settings: { delivery: { repairs: 2 } },
    script: [write('code.txt', 'one\n'), finish(), finish(), write('code.txt', 'two\n'), finish()],
  });
  const issue = await world.ready();
  expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'checks_failed', pull_request: null });
  expect(await resultsOf(world, issue)).toContain('passed');
  expect((await resultsOf(world, issue)).slice(-4)).toEqual(['failed', 'failed', 'failed', 'passed']);
  expect(newsFor(world).map((news) => news.includes('They failed'))).toEqual([false, false, true, true, false]);
  expect(await noticesOnce(world, issue, 1)).toEqual([
    expect.stringMatching(/false \| cat.*Stopped at its time limit/s),
  ]);
  expect(world.repository.branches()).toEqual(['main']);
});

it("takes nothing into the checks but the commit: no ignored file, no stale build, and not the agent's workflow", async () => {
  const world = await startWorld({
    repository: createRepository({ '.gitignore': 'out/\n', 'source.txt': 'good\n' }),
    repo: { setup: 'mkdir -p out && cp source.txt out/', checks: ['grep good out/source.txt', 'test ! -e wip'] },
    settings: { delivery: { repairs: 0 }, permissions: { paths: { 'WORKFLOW.md': 'allow' } } },
    script: byTitle({
      Ignored: [bash('echo bad >source.txt; grep good out/source.txt'), finish()],
      Workflow: [bash("touch wip; printf -- '---\\nrepos: [{checks: [exit]}]\\n---\\n' >WORKFLOW.md"), finish()],
    }),
  });
  const [ignored, workflow] = [await world.ready({ title: 'Ignored' }), await world.ready({ title: 'Workflow' })];
  for (const issue of [ignored, workflow]) {
    expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'checks_failed' });
  }
  expect(newsFor(world, 'Ignored')[1]).toBe('good');
  expect(await resultsOf(world, ignored)).toEqual(['failed', 'passed']);
  expect(await resultsOf(world, workflow)).toEqual(['passed', 'failed']);
  expect(world.repository.branches()).toEqual(['main']);
});
