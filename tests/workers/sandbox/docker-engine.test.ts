import { createHash } from 'node:crypto';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Misconfiguration, Outage, Refusal } from '../../../core/errors.ts';
import { askEngine, ensureImage, findDockerEngine, isEngineUp } from '../../../support/docker-engine.ts';
import { hasDocker } from '../../support/docker.ts';
import { writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { listen } from '../gateway/servers.ts';
import { createSandboxes, openSandbox } from './harness.ts';

/** The files in which the `docker` command keeps a context. */
function context(name, host, tls = {}) {
  const id = createHash('sha256').update(name).digest('hex');
  return {
    [`.docker/contexts/meta/${id}/meta.json`]: JSON.stringify({ Name: name, Endpoints: { docker: { Host: host } } }),
    ...Object.fromEntries(Object.entries(tls).map(([file, pem]) => [`.docker/contexts/tls/${id}/docker/${file}`, pem])),
  };
}

function createHome(files = {}) {
  const home = scratchDir();
  writeFiles(home, {
    '.docker/config.json': '{"currentContext": "desktop"}',
    ...context('desktop', 'unix:///desktop.sock'),
    ...context('remote', 'tcp://engine.test', { 'ca.pem': 'CA', 'cert.pem': 'CERT', 'key.pem': 'KEY' }),
    ...files,
  });
  return home;
}

const find = async (env) => (await findDockerEngine(env)).modem;

describe('finding the engine', () => {
  test.each([
    [{}, { socketPath: '/desktop.sock', host: undefined }],
    [{ DOCKER_CONTEXT: 'default' }, { socketPath: '/var/run/docker.sock' }],
    [{ DOCKER_CONTEXT: 'remote', DOCKER_HOST: 'unix:///named.sock' }, { socketPath: '/named.sock' }],
    [{ DOCKER_HOST: 'npipe:////./pipe/engine' }, { socketPath: '//./pipe/engine' }],
    [{ DOCKER_HOST: 'tcp://engine.test:1234' }, { protocol: 'http', host: 'engine.test', port: '1234' }],
    [
      { DOCKER_HOST: 'engine.test', DOCKER_TLS_VERIFY: '1' },
      { protocol: 'https', port: 2376 },
    ],
  ])('with %j', async (env, expected) => {
    expect(await find({ HOME: createHome(), ...env })).toMatchObject(expected);
  });

  test('takes a context and its TLS material from DOCKER_CONFIG', async () => {
    const env = { HOME: scratchDir(), DOCKER_CONFIG: join(createHome(), '.docker'), DOCKER_CONTEXT: 'remote' };
    const { protocol, host, ca, cert, key } = await find(env);
    expect([protocol, host, ca, cert, key].map(String)).toEqual(['https', 'engine.test', 'CA', 'CERT', 'KEY']);
  });

  test('falls back to the default socket when Docker has no settings', async () => {
    expect(await find({ HOME: scratchDir() })).toMatchObject({ socketPath: '/var/run/docker.sock' });
  });

  test.each([
    ['"gone" does not exist', { DOCKER_CONTEXT: 'gone' }, {}],
    ['not one that Drover can use', { DOCKER_HOST: 'ssh://engine.test' }, {}],
    ['config.json cannot be read', {}, { '.docker/config.json': '{"auths":' }],
  ])('reports that %s', async (message, env, files) => {
    const error = await find({ HOME: createHome(files), ...env }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Misconfiguration);
    expect(error.message).toContain(message);
  });
});

describe('an engine that is down', () => {
  test('is an outage', async () => {
    const env = { DOCKER_HOST: `unix://${scratchDir()}/absent.sock` };
    expect(await isEngineUp(await findDockerEngine(env))).toBe(false);
    await expect(openSandbox('docker', {}, createSandboxes({ env }))).rejects.toThrow(Outage);
  });

  test('is an outage too if it never answers', async () => {
    const { port } = await listen(createServer());
    const engine = await findDockerEngine({ DOCKER_HOST: `tcp://127.0.0.1:${port}` });
    await expect(askEngine(engine.ping(), 50)).rejects.toThrow(Outage);
  });
});

describe.skipIf(!hasDocker)('an image', () => {
  const ensure = async (image) => ensureImage(await findDockerEngine(process.env), image, () => {});

  test('that cannot be pulled is a refusal', async () => {
    const { port } = await listen(createServer((socket) => socket.destroy()));
    const error = await ensure(`127.0.0.1:${port}/absent:1`).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Refusal);
    expect(error.fix).toContain(`docker pull 127.0.0.1:${port}/absent:1`);
  });

  test.each(['two words', 'a/../b', 'a?b'])('cannot be named "%s"', async (name) => {
    await expect(ensure(name)).rejects.toThrow(Misconfiguration);
  });
});
