import { expect, it } from 'vitest';
import { detectToolchains } from '../../../services/onboarding/init/toolchains/detect.ts';
import { hasDocker } from '../../support/docker.ts';
import { openSandbox, run } from '../../workers/sandbox/harness.ts';
import { NPM_PROJECT } from './support.ts';

it.skipIf(!hasDocker)("npm's commands pass in a sandbox, with a lockfile and without", async () => {
  const sandbox = await openSandbox('docker');
  const test = 'require("node:assert").notEqual(process.getuid(), 0)';
  const { 'package-lock.json': _, ...unlocked } = NPM_PROJECT;
  for (const project of [unlocked, NPM_PROJECT]) {
    const files = { ...project, 'app.test.js': test };
    for (const entry of Object.entries(files)) await run(sandbox, ['sh', '-c', 'printf %s "$1" >"$0"', ...entry]);
    const [{ setup, checks }] = detectToolchains({ paths: Object.keys(files), read: (path) => files[path] ?? '' });
    const { out } = await run(sandbox, `${[...setup, ...checks].join(' && ')} && ls`);
    expect(out).toMatch(/pass 1.*app\.test\.js/s);
    expect(out.includes('package-lock.json')).toBe(project === NPM_PROJECT);
  }
});
