import { execFile, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../support/package-files.ts';
import { freePort } from '../support/free-port.ts';
import { scratchDir } from '../support/scratch.ts';
import { removeImagesLabelled } from '../workers/sandbox/harness.ts';

const BASE = process.env.DROVER_BASE_IMAGE || 'node:24-bookworm';

/** Compose as Docker's plugin or as a program of its own. Undefined if there is neither. */
export const COMPOSE = ['docker compose', 'docker-compose'].find(
  (command) => spawnSync(`${command} up --help | grep -q -e --wait`, { shell: true }).status === 0,
);

async function output(program, args, options) {
  const { stdout } = await promisify(execFile)(program, args, { maxBuffer: 2 ** 26, ...options }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

export const docker = (...args) => output('docker', args);

/**
 * The base image with this machine's npm cache, which `npm ci` has filled, and npm set to work offline. On it, the real
 * Dockerfile builds unchanged with no registry. All that is made from it inherits its label.
 */
async function buildOfflineBase(name) {
  const [cache, registry] = await Promise.all(
    ['cache', 'registry'].map((key) => output('npm', ['config', 'get', key])),
  );
  const dockerfile = join(scratchDir(), 'Dockerfile');
  const settings = `npm_config_offline=true npm_config_registry=${registry}`;
  writeFileSync(dockerfile, `FROM ${BASE}\nLABEL ${name}=1\nCOPY . /root/.npm/_cacache\nENV ${settings}\n`);
  await docker('build', '--force-rm', '--tag', `${name}:base`, '--file', dockerfile, join(cache, '_cacache'));
}

async function bundleModel() {
  const outfile = join(scratchDir(), 'model.mjs');
  await build({
    entryPoints: [packageFile('tests/compose/model.mjs')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
  });
  return outfile;
}

async function removeAllLabelled(label) {
  const filter = `--filter=label=${label}`;
  const containers = await docker('ps', '--all', '--quiet', filter);
  if (containers) await docker('rm', '--force', '--volumes', ...containers.split('\n'));
  await removeImagesLabelled(label);
}

/** docker-compose.yml under a name of its own. When the test ends, all that carries that name is removed. */
export async function createDeployment(deployDir, repository) {
  const name = `drover-test-${randomBytes(5).toString('hex')}`;
  const port = await freePort();
  const env = {
    ...process.env,
    COMPOSE_PROJECT_NAME: name,
    COMPOSE_FILE: [packageFile('docker-compose.yml'), packageFile('tests/compose/override.yml')].join(':'),
    COMPOSE_DISABLE_ENV_FILE: '1',
    DOCKER_BUILDKIT: '0',
    DROVER_BASE_IMAGE: `${name}:base`,
    // The base image that .ci/docker-engine makes has Redis too.
    DROVER_REDIS_IMAGE: process.env.DROVER_REDIS_IMAGE ?? process.env.DROVER_BASE_IMAGE,
    DROVER_REDIS_PASSWORD: randomBytes(24).toString('hex'),
    DROVER_DEPLOY_DIR: deployDir,
    DROVER_DOCKER_SOCKET: /^unix:\/\/(.+)/.exec(process.env.DOCKER_HOST)?.[1],
    DROVER_PORT: String(port),
    MODEL_PROGRAM: await bundleModel(),
    REPOSITORY: repository.path,
    REPOSITORY_OWNER: `${process.getuid()}:${process.getgid()}`,
  };
  const cwd = scratchDir();
  /** Runs commands as the docs write them. */
  const shell = (script) => output('sh', ['-ec', script.replaceAll('docker compose', COMPOSE)], { cwd, env });

  onTestFinished(async ({ task }) => {
    if (task.result.state === 'fail') console.log(await shell('docker compose logs'));
    await shell('docker compose down --volumes');
    await removeAllLabelled(name);
  }, 300_000);
  await buildOfflineBase(name);

  return {
    port,
    shell,
    /** What the engine knows of each container of a service. */
    containers: async (service) => JSON.parse(await shell(`docker inspect $(docker compose ps --all -q ${service})`)),
    /** Calls the published port. That is on the engine's host, which need not share this process's network. */
    async api(path, token, body) {
      const curl = ['curl', '--silent', '--show-error', '--fail', '--header', `Authorization: Bearer ${token}`];
      const request = [...(body ? ['--data', JSON.stringify(body)] : []), `http://127.0.0.1:${port}/api/v1${path}`];
      return JSON.parse(await docker('run', '--rm', '--network=host', BASE, ...curl, ...request));
    },
  };
}
