import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { freePort } from '../../support/free-port.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { drover, spawnDrover } from '../support/process.ts';
import { API_TOKEN, createWorld } from '../support/world.ts';

it('a worker serves its health and nothing else, and only when it is given a port', async () => {
  const port = await freePort();
  const world = await createWorld({ settings: { server: { port } } });
  const worker = ['start', world.workflowFile, '--role', 'worker'];
  const start = async (...args) => {
    const run = spawnDrover([...worker, ...args], { env: world.env });
    await until(() => run.stdout.includes('Drover is running'));
  };
  const status = async (path) =>
    (await fetch(`http://127.0.0.1:${port}${path}`, { headers: { authorization: `Bearer ${API_TOKEN}` } })).status;

  // Had the first taken `server.port`, the second could not start.
  await start();
  await start('--port', String(port));
  expect([await status('/healthz'), await status('/api/v1/tasks')]).toEqual([200, 404]);
  expect(await drover([...worker, '--host', ''])).toMatchObject({ status: 2, stderr: expect.stringMatching(/--host/) });

  // Without its socket, Redis cannot be reached again.
  rmSync(world.env.REDIS_URL);
  await world.redis.client('KILL', 'TYPE', 'normal');
  await until(async () => (await status('/healthz')) === 503);
});

it('commands warn of a store that nothing has used, and status of an idle worker that has no Docker', async () => {
  const env = { DOCKER_HOST: `unix://${join(scratchDir(), 'absent.sock')}` };
  const world = await createWorld({ env, settings: { sandbox: { kind: 'docker' } } });
  // Pausing before the first start is a way to start paused, so it is no failure.
  const warned = { status: 0, stderr: expect.stringContaining('No service or task has used') };
  expect(await Promise.all([world.command('pause'), world.command('audit')])).toMatchObject([warned, warned]);

  await world.start();
  await until(async () => /On .+: No Docker engine answers/.test((await world.command('status')).stdout));
});
