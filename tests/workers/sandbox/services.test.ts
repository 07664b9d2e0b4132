import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Misconfiguration, Refusal } from '../../../core/errors.ts';
import { SandboxLost } from '../../../core/ports/sandbox.ts';
import { hasDocker } from '../../support/docker.ts';
import { until } from '../../support/until.ts';
import { containerOf, createSandboxes, docker, openSandbox, run, sandboxRequest } from './harness.ts';
import { BASE, configureImage } from './images.ts';

const service = (name, script, more) => ({
  name,
  image: BASE,
  env: {},
  command: ['sh', '-c', script],
  health: null,
  ...more,
});
const withServices = (...services) => sandboxRequest('docker', { settings: { services } });
const slowRedis = (port) => `sleep 0.5; exec redis-server --port ${port}`;

describe.skipIf(!hasDocker)('a service', () => {
  test("is healthy by its command, else its image's check, else its port, before the next starts", async () => {
    const checked = configureImage('HEALTHCHECK CMD redis-cli -p 7002 ping', 'EXPOSE 1');
    const request = withServices(
      service('first', slowRedis(7001), { image: checked, health: 'redis-cli -p 7001 ping' }),
      service('second', `redis-cli -p 7001 ping && { ${slowRedis(7002)}; }`, { image: checked }),
      service('third', `redis-cli -p 7002 ping && { ${slowRedis('$PORT')}; }`, {
        image: configureImage('EXPOSE 1 7003'),
        env: { PORT: { ref: '$PORT' } },
      }),
    );
    const sandbox = await openSandbox('docker', request, createSandboxes({ secrets: { require: () => '7003' } }));
    expect((await run(sandbox, 'for port in 7003 7002 7001; do redis-cli -p $port ping; done')).out).toBe(
      'PONG\n'.repeat(3),
    );
  });

  test('can become its own user, is confined, belongs to one sandbox, and goes with it, volume and all', async () => {
    const entryPoint =
      'chown redis /data && chmod 700 /data && cd /data && exec setpriv --reuid=redis --regid=redis --clear-groups redis-server';
    const request = withServices(
      service('redis', entryPoint, { image: configureImage('VOLUME /data', 'EXPOSE 6379') }),
    );
    const [sandbox, neighbour] = await Promise.all([openSandbox('docker', request), openSandbox('docker')]);
    expect((await run(sandbox, 'redis-cli save')).out).toBe('OK\n');
    expect((await run(neighbour, 'redis-cli ping')).err).toContain('Connection refused');

    const [id] = containerOf(request.runId).split('\n');
    const [{ HostConfig, Mounts }] = JSON.parse(docker('inspect', id));
    expect(HostConfig).toMatchObject({ Memory: request.settings.memoryBytes, NanoCpus: 1e9, PidsLimit: 4096 });
    expect(docker('exec', id, 'cat', '/proc/self/status')).toMatch(/^CapBnd:\t0+4cb\n.*\nNoNewPrivs:\t1$/m);
    expect(docker('exec', id, 'tail', '-n', '+2', '/proc/net/route')).toBe('');

    await sandbox.close();
    expect(containerOf(request.runId)).toBe('');
    expect(docker('volume', 'ls')).not.toContain(Mounts[0].Name);
  });

  test('takes the sandbox with it if it stops later, and says so', async () => {
    const request = withServices(service('redis', 'exec redis-server', { health: 'redis-cli ping' }));
    const sandbox = await openSandbox('docker', request);
    const error = await run(sandbox, 'redis-cli shutdown; sleep 600').catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SandboxLost);
    expect(error.message).toMatch(/^The service redis stopped\..*bye bye/);
    await until(() => containerOf(request.runId) === '');
  });

  test.each([
    ['stopped before it was healthy', ['sh', '-c', 'echo starting; echo no password >&2'], /no password/],
    ['could not be started', ['missing-program'], /missing-program.*not found/],
    ['was not healthy after 3', ['sh', '-c', 'echo starting; sleep 600'], /starting\n.*status 3\. not yet/],
  ])('is refused with its last output if it %s', async (what, command, output) => {
    const request = withServices(service('db', '', { command, health: 'echo not yet; exit 3' }));
    if (what.includes('after')) {
      // Each look at the clock finds it a minute later.
      let now = Date.now();
      const clock = vi.spyOn(Date, 'now').mockImplementation(() => (now += 60_000));
      onTestFinished(() => clock.mockRestore());
    }
    const error = await openSandbox('docker', request).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Refusal);
    expect(error).toMatchObject({
      message: expect.stringContaining(`The service db ${what}`),
      output: expect.stringMatching(output),
    });
    expect(containerOf(request.runId)).toBe('');
  });

  test('is refused if nothing says when it is healthy', async () => {
    await expect(openSandbox('docker', withServices(service('db', 'sleep 600')))).rejects.toThrow(Misconfiguration);
  });
});
