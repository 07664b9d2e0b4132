import { createServer } from 'node:http';
import { describe, expect, it } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { listen } from '../../workers/gateway/servers.ts';
import { BASE, configureImage } from '../../workers/sandbox/images.ts';
import { bash, finish, together } from '../support/model.ts';
import { createWorld, startWorld } from '../support/world.ts';
import { byTitle, recorded, settles } from './support.ts';

const work = (script) => [together(bash(script), finish())];

describe.skipIf(!hasDocker)('the cached environment', () => {
  it('slow-setup: runs once for two issues on two workers, whose checks each get a fresh service', async () => {
    const downloads = [];
    const { port } = await listen(createServer((_, response) => downloads.push(response)));
    const world = await createWorld({
      // A new image, so that the built program is seen to build one.
      repository: createRepository({ lock: '', Dockerfile: `FROM ${configureImage()}\nCOPY lock /from-dockerfile\n` }),
      repo: {
        setup: `NO_PROXY= no_proxy= curl -sS http://127.0.0.1:${port}/ >~/dependency`,
        setup_inputs: ['lock'],
        checks: ['grep -q . ~/dependency', 'ls /from-dockerfile', '[ "$(redis-cli lrange users 0 -1)" = hook ]'],
      },
      settings: {
        sandbox: {
          kind: 'docker',
          image: 'Dockerfile',
          services: { redis: { image: BASE, command: ['redis-server'], health: 'redis-cli ping' } },
        },
        permissions: { network: [`127.0.0.1:${port}`] },
        hooks: { after_create: 'redis-cli rpush users hook' },
      },
      script: work('redis-cli rpush users agent | cat - ~/dependency >seen.txt'),
    });
    const [first] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
    const issues = [await world.ready()];
    await until(() => downloads.length > 0);
    const second = await world.start({ role: 'worker' });
    issues.push(await world.ready());
    await until(() => (first.stdout + second.stdout).includes('Waiting for another run'));
    downloads[0].end('a dependency');

    for (const issue of issues) {
      const { branch, verification } = await settles(world, issue, 'review');
      expect([verification, world.repository.read(branch, 'seen.txt')]).toEqual(['passed', '2\na dependency']);
      expect(await recorded(world, issue, 'prepared')).toMatchObject([{ hosts: [`127.0.0.1:${port}`] }]);
    }
    expect(downloads).toHaveLength(1);
  });

  it.each([
    ['the whole tree', undefined],
    ['setup_inputs', ['src']],
  ])('stale-build: does not pass source that was broken or deleted, by %s', async (_case, setup_inputs) => {
    const stories = { Break: work('echo false >src/app.sh'), Delete: work('rm src/app.sh') };
    const world = await startWorld({
      repository: createRepository({ 'src/app.sh': 'true\n', 'src/other.sh': '' }),
      repo: { setup: 'mkdir -p ~/installed; cp src/* ~/installed', setup_inputs, checks: ['sh ~/installed/app.sh'] },
      settings: { sandbox: { kind: 'docker' }, delivery: { repairs: 0 } },
      script: byTitle(stories),
    });
    for (const issue of await Promise.all(Object.keys(stories).map((title) => world.ready({ title })))) {
      expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'checks_failed' });
      expect(await recorded(world, issue, 'check')).toMatchObject([
        { command: 'sh ~/installed/app.sh', result: 'failed' },
      ]);
    }
    expect(world.process.stdout).toContain('Starting from the environment that was cached');
  });
});
