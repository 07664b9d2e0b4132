import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../support/package-files.ts';
import { hasDocker } from '../support/docker.ts';
import { writeFiles } from '../support/repository.ts';
import { until } from '../support/until.ts';
import { freshMachine, lockfile } from './fresh-machine.ts';

const DEMO = 'drover ["demo"]\n';

describe("Node's version", () => {
  const onNode = (version) => ({ pretend: `Object.defineProperty(process.versions, 'node', { value: '${version}' })` });

  it.each(['18.20.4', '20.18.3', '21.7.0', '22.11.0'])(
    '%s is refused before anything is installed',
    async (version) => {
      const { run, calls } = freshMachine();
      for (const script of ['start', 'test']) {
        expect(await run(script, onNode(version))).toMatchObject({
          status: 2,
          stderr: expect.stringContaining(version),
        });
      }
      expect(calls()).toEqual([]);
    },
  );

  it('is accepted from 20.19 and from 22.12', async () => {
    const { run } = freshMachine();
    for (const version of ['20.19.0', '22.12.0', '24.0.0'])
      expect((await run('start', onNode(version))).stdout).toBe(DEMO);
  });

  it.each(['start.mjs', 'test.mjs', 'setup/node-version.mjs'])(
    'is checked in syntax that Node 12 knows: %s',
    (file) => {
      const source = readFileSync(packageFile(`scripts/${file}`), 'utf8');
      const compile = (target) => transformSync(source, { target, format: 'esm' }).code;
      expect(compile('node12.22')).toBe(compile('esnext'));
    },
  );
});

describe('npm start and npm test', () => {
  it('install and build once, on stderr, and pass on arguments and the exit status', async () => {
    const { root, run, calls } = freshMachine();
    const first = await run('start', { args: ['--once', 'a b;$c'], env: { NODE_ENV: 'production' } });
    expect(first).toMatchObject({ status: 0, stdout: 'drover ["demo","--once","a b;$c"]\n' });
    expect(first.stderr).toMatch(/added.*Building/s);
    expect(statSync(join(root, 'dist/cli/main.js')).mode & 0o111).toBe(0o111);

    expect(await run('test', { args: ['-t', 'x'] })).toEqual({
      status: 3,
      stdout: 'vitest ["run","-t","x"]\n',
      stderr: '',
    });
    expect(calls()).toEqual([expect.stringMatching(/^npm ci --include=dev/)]);
  });

  it('build again after a source changes, and keep failing while it is broken', async () => {
    const { root, run } = freshMachine();
    await run('start');
    writeFiles(root, { 'cli/main.ts': 'console.log(' });
    expect(await run('start')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('cli/main.ts') });
    expect(await run('start')).toMatchObject({ status: 1, stdout: '' });

    writeFiles(root, { 'cli/main.ts': "console.log('changed');" });
    expect(await run('build')).toMatchObject({ status: 0 });
    expect(await run('start')).toEqual({ status: 0, stdout: 'changed\n', stderr: '' });
  });

  it.each([
    ['the lockfile changes', { 'package-lock.json': lockfile('2.0.0') }],
    ['a package is missing', { 'node_modules/vitest/package.json': null }],
    ['an installation was interrupted', { 'node_modules/.bin/vitest': null }],
  ])('install again when %s', async (_, changes) => {
    const { root, run, calls } = freshMachine();
    await run('start');
    writeFiles(root, changes);
    await run('start');
    expect(calls()).toHaveLength(2);
  });

  it('stop when the installation fails', async () => {
    const { run } = freshMachine({ npm: 'exit 7' });
    expect(await run('start')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Installing dependencies failed'),
    });
  });

  it('pass a signal on to the installation', async () => {
    const { launch, calls } = freshMachine({ npm: 'exec /bin/sleep 600' });
    const child = launch('start');
    await until(() => calls().length > 0);
    child.kill('SIGTERM');
    // The streams close only when the installation, which shares them, has ended too.
    child.stderr.resume();
    expect(await once(child, 'close')).toEqual([143, null]);
  });

  it('leave a signal to the demo', async () => {
    const { root, launch } = freshMachine();
    writeFiles(root, {
      'cli/main.ts': "process.on('SIGINT', () => process.exit(9)); setInterval(() => {}, 1000); console.log('ready');",
    });
    const child = launch('start');
    await once(child.stdout, 'data');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([9, null]);
  });
});

describe('the offer to install Redis', () => {
  const ROOT = 'process.getuid = () => 0;';
  const USER = 'process.getuid = () => 1000;';
  const TERMINAL = 'process.stdin.isTTY = process.stderr.isTTY = true;';
  const installs = '/bin/cp "$0" "$PATH/redis-server"';
  const debian = { 'apt-get': installs, sudo: '"$@"' };
  const UPDATE = 'apt-get update';
  const INSTALL = 'apt-get install -y redis-server';
  const WITH_SUDO = [`sudo ${UPDATE}`, UPDATE, `sudo ${INSTALL}`, INSTALL];

  it.each([
    ['as root', debian, { pretend: ROOT }, [UPDATE, INSTALL]],
    ['in CI', debian, { pretend: USER, env: { CI: 'true' } }, WITH_SUDO],
    ['after a yes', debian, { pretend: USER + TERMINAL, input: 'y\n' }, WITH_SUDO],
    ['with no sudo for brew', { brew: installs }, { pretend: USER, env: { CI: 'true' } }, ['brew install valkey']],
  ])('goes ahead %s', async (_, programs, options, commands) => {
    const { run, calls } = freshMachine(programs);
    expect(await run('start', options)).toMatchObject({ status: 0, stdout: DEMO });
    expect(calls().slice(1)).toEqual(commands);
  });

  it.each([
    ['with no terminal', 'start', { pretend: USER, env: { CI: 'false' }, input: 'y\n' }],
    ['after a bare Enter', 'start', { pretend: USER + TERMINAL, input: '\n' }],
    ['when root says no', 'start', { pretend: ROOT + TERMINAL, input: 'n\n' }],
    ['for the tests, which cannot use REDIS_URL', 'test', { pretend: USER, env: { REDIS_URL: '/unused.sock' } }],
  ])('only prints the command %s', async (_, script, options) => {
    const { run, calls } = freshMachine(debian);
    const { status, stdout, stderr } = await run(script, options);
    expect([status, stdout, calls().slice(1)]).toEqual([2, '', []]);
    expect(stderr).toMatch(/^ {2}(sudo )?apt-get update && (sudo )?apt-get install -y redis-server$/m);
  });

  it.each([
    ['there is no package manager', {}, 'Install Valkey or Redis'],
    ['the package manager fails', { dnf: 'exit 1' }, 'Installing Redis failed'],
    ['the program does not appear', { apk: '' }, 'not on the PATH'],
  ])('explains when %s', async (_, programs, words) => {
    const { stdout, stderr } = await freshMachine(programs).run('start', { pretend: ROOT });
    expect([stdout, stderr]).toEqual(['', expect.stringContaining(words)]);
  });

  it('is not made for the demo when REDIS_URL is set', async () => {
    expect((await freshMachine({}).run('start', { env: { REDIS_URL: '/unused.sock' } })).stdout).toBe(DEMO);
  });

  it.skipIf(!hasDocker)('is not made for the demo when a Docker engine answers', async () => {
    const { DOCKER_HOST, HOME } = process.env;
    expect((await freshMachine({}).run('start', { env: { DOCKER_HOST, HOME } })).stdout).toBe(DEMO);
  });
});
