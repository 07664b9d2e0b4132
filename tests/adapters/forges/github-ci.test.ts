import { expect, it } from 'vitest';
import { Outage } from '../../../core/errors.ts';
import { withPullRequest } from './github-world.ts';
import { CAUSE, noisyLog } from './noisy-log.ts';

it('deep-log: gives the job, the step and the part of a 20 MB log that shows the cause', async () => {
  const { forge, github, headSha, current } = await withPullRequest();
  const log = noisyLog();
  expect(log.length).toBeGreaterThan(20_000_000);
  github.setCheck(headSha, { name: 'test (node 22)', conclusion: 'failure', step: 'Run npm test', log });

  const failures = await forge.ciFailures(await current());
  expect(failures).toEqual([
    {
      name: 'test (node 22)',
      step: 'Run npm test',
      url: expect.stringMatching(/^http.*\/runs\/\d+$/),
      log: expect.stringContaining(CAUSE.join('\n')),
      failsOnBase: false,
    },
  ]);
  expect(failures[0].log.length).toBeLessThanOrEqual(5000);
  expect(failures[0].log).not.toMatch(/2030-|\[\d+m|temporary file|optional dependency/);
});

it('gives what other checks and statuses say of themselves, and does without a log that has expired', async () => {
  const { forge, github, headSha, current } = await withPullRequest();
  github.setCheck(headSha, { name: 'slow', conclusion: 'timed_out', step: 'Wait' });
  github.setCheck(headSha, { name: 'fine', conclusion: 'success', log: 'All good' });
  github.setCheck(headSha, { name: 'lint', conclusion: 'failure', app: 'linty', title: '1 problem', text: 'Tabs.' });
  github.setStatus(headSha, { name: 'deploy', state: 'error', description: 'No quota', url: 'https://ci.example/7' });

  expect(await forge.ciFailures(await current())).toMatchObject([
    { name: 'deploy', step: null, log: 'No quota', url: 'https://ci.example/7' },
    { name: 'lint', step: null, log: '1 problem\n\nTabs.' },
    { name: 'slow', step: 'Wait', log: '' },
  ]);
});

it('red-base: says which checks fail on the present head of the base too', async () => {
  const { forge, github, repository, headSha, current } = await withPullRequest();
  for (const name of ['lint', 'test']) github.setCheck(headSha, { name, conclusion: 'failure' });
  github.setCheck(repository.head(repository.base), { name: 'lint', conclusion: 'failure' });
  const pull = await current();
  github.setCheck(repository.commit(repository.base, { 'a.txt': 'a\n' }), { name: 'test', conclusion: 'failure' });

  expect(await forge.ciFailures(pull)).toMatchObject([
    { name: 'lint', failsOnBase: false },
    { name: 'test', failsOnBase: true },
  ]);
});

it('leaves out a check that has passed since it was seen to fail', async () => {
  const { forge, github, headSha, current } = await withPullRequest();
  github.setCheck(headSha, { name: 'test', conclusion: 'failure' });
  const pull = await current();
  github.setCheck(headSha, { name: 'test', conclusion: 'success' });
  expect(await forge.ciFailures(pull)).toEqual([]);
});

it('does not pass off half a log as the log', async () => {
  const { forge, github, headSha, current } = await withPullRequest();
  github.setCheck(headSha, { name: 'test', conclusion: 'failure', log: 'starting the tests\nError: late\n' });
  github.cutNextReply('log');
  await expect(forge.ciFailures(await current())).rejects.toBeInstanceOf(Outage);
  expect(await forge.ciFailures(await current())).toMatchObject([{ log: 'starting the tests\nError: late' }]);
});
