import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { scratchDir } from '../../support/scratch.ts';
import { listen } from '../../workers/gateway/servers.ts';
import { bash, finish } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { newsFor, noticesOnce, recorded, settles } from './support.ts';

it('runs setup and the hooks in order in the clone, and the closing hooks after a failure too', async () => {
  const dir = scratchDir();
  const say = (word) => `test -e README.md; echo ${word} >>${dir}/order`;
  const order = () => readFileSync(join(dir, 'order'), 'utf8').trim().split('\n');
  const world = await startWorld({
    repo: { setup: say('setup'), checks: [say('check')] },
    settings: {
      hooks: {
        after_create: say('after_create'),
        before_run: `${say('before_run')}; touch from-hook.txt; cat ${dir}/licence`,
        after_run: `${say('after_run')}; exit 1`,
        before_remove: say('before_remove'),
      },
    },
    script: [bash(`${say('agent')}; touch work.txt`), finish()],
  });
  const [opening, closing] = [
    ['setup', 'after_create', 'before_run'],
    ['after_run', 'before_remove'],
  ];
  const issue = await world.ready();
  expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'hook_failed' });
  expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringMatching(/`hooks\.before_run`.*licence/s)]);
  expect(order()).toEqual([...opening, ...closing]);

  for (const file of ['licence', 'order']) writeFileSync(join(dir, file), '');
  await world.comment(issue, '@drover retry');
  const { branch } = await settles(world, issue, 'review', 2);
  expect(order()).toEqual([...opening, 'agent', 'setup', 'after_create', 'check', ...closing]);
  expect(world.repository.files(branch)).toEqual(['README.md', 'work.txt']);
});

it.skipIf(!hasDocker)('lets a container reach a listed server, and tells the agent of one that is not', async () => {
  const serve = () => listen(createServer((_, response) => response.end('a dependency')));
  const [listed, unlisted] = [await serve(), await serve()];
  // Loopback is exempt from the proxy, so the exemption is lifted to reach the test's servers.
  const fetchFrom = ({ port }) => `NO_PROXY= no_proxy= curl -sS --fail http://127.0.0.1:${port}/`;
  const world = await startWorld({
    repo: { setup: `test -e /.dockerenv; ${fetchFrom(listed)} >dependency.txt`, checks: ['grep -q . dependency.txt'] },
    settings: {
      sandbox: { kind: 'docker' },
      permissions: { network: ['setup', `127.0.0.1:${listed.port}`] },
      hooks: { before_run: 'ls /.dockerenv >/tmp/hook' },
    },
    script: [bash('cat /tmp/hook dependency.txt | tee work.txt'), bash(fetchFrom(unlisted)), finish()],
  });
  const issue = await world.ready();
  expect(await settles(world, issue, 'review')).toMatchObject({ verification: 'passed' });
  expect(newsFor(world)[1]).toBe('/.dockerenv\na dependency');
  expect(newsFor(world)[2]).toMatch(new RegExp(`may not reach 127.0.0.1:${unlisted.port}.*permissions.network`));
  expect(await recorded(world, issue, 'prepared')).toMatchObject([{ hosts: [`127.0.0.1:${listed.port}`] }]);
  expect([listed.sockets.length, unlisted.sockets.length]).toEqual([2, 0]);
});
