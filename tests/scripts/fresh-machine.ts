import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../support/package-files.ts';
import { writeFiles } from '../support/repository.ts';
import { scratchDir } from '../support/scratch.ts';

const COPIED = ['scripts', 'core/errors.ts', 'support/docker-engine.ts', 'adapters/redis/private-server/programs.ts'];
const LINKED = ['esbuild', 'tsx', 'zod', 'dockerode'];

export const lockfile = (version) =>
  JSON.stringify({
    packages: {
      '': {},
      'node_modules/vitest': { version, bin: { vitest: 'vitest.mjs' } },
      'node_modules/for-another-system': { version: '1.0.0', optional: true },
    },
  });

/**
 * A small project around the real scripts, on a machine with no Docker engine. Its PATH holds only `programs`, which
 * are shell scripts, and an `npm` that copies prepared packages. Each notes its calls, and none installs anything real.
 */
export function freshMachine(programs = { 'redis-server': '' }) {
  const [root, bin, packages] = [scratchDir(), scratchDir(), scratchDir()];
  for (const path of COPIED) cpSync(packageFile(path), join(root, path), { recursive: true });
  writeFiles(root, {
    'package.json': '{ "type": "module" }',
    'package-lock.json': lockfile('1.0.0'),
    'tsconfig.json': JSON.stringify({ include: ['core', 'support', 'adapters', 'cli'] }),
    'sandbox-images/supervisor/main.ts': '',
    'scripts/bundle-page.mjs': '',
    'scripts/write-schema.ts': '',
    'cli/main.ts': "console.log('drover', JSON.stringify(process.argv.slice(2)));",
  });
  writeFiles(packages, {
    'vitest/package.json': '{ "version": "1.0.0" }',
    'vitest/vitest.mjs': "console.log('vitest', JSON.stringify(process.argv.slice(2))); process.exitCode = 3;",
    '.bin/vitest': '',
  });
  for (const name of LINKED) symlinkSync(packageFile(`node_modules/${name}`), join(packages, name));

  const callLog = join(bin, 'calls');
  writeFileSync(callLog, '');
  const npm = `echo added; /bin/rm -rf node_modules; /bin/cp -RP '${packages}' node_modules`;
  for (const [name, body] of Object.entries({ npm, ...programs })) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho "${name} $*" >> '${callLog}'\n${body}\n`, { mode: 0o755 });
  }

  /** `pretend` is code that runs first, to make the process look like another user's or another Node's. */
  function launch(script, { args = [], env = {}, pretend = '', input = '' } = {}) {
    const preload = ['--import', `data:text/javascript,${encodeURIComponent(pretend)}`];
    const child = spawn(process.execPath, [...preload, `scripts/${script}.mjs`, ...args], {
      cwd: root,
      env: { PATH: bin, DOCKER_HOST: `unix://${bin}/absent.sock`, ...env },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin.on('error', () => {}).end(input);
    return child;
  }

  async function run(script, options) {
    const child = launch(script, options);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { stdout, stderr, status };
  }

  const calls = () => readFileSync(callLog, 'utf8').split('\n').filter(Boolean);
  return { root, launch, run, calls };
}
