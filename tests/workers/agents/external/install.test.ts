import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../../../support/package-files.ts';
import { folderOf, pinnedProgram } from '../../../../workers/agents/external/install.ts';
import { PINNED } from '../../../support/agents.ts';
import { scratchDir } from '../../../support/scratch.ts';

const ARM = { os: 'linux', cpu: 'arm64' };
const INSTALLS = 'mkdir -p node_modules/it/bin; echo "$@" > node_modules/it/bin/opencode';

/** A machine whose `npm` is a script. */
function machine() {
  const dir = scratchDir();
  const env = { PATH: `${dir}:${process.env.PATH}`, XDG_CACHE_HOME: dir };
  const install = (npm) => {
    writeFileSync(join(dir, 'npm'), `#!/bin/sh\n${npm}\n`, { mode: 0o755 });
    const installing = () => pinnedProgram('opencode', env).folder(() => {}, ARM);
    const both = [installing(), installing()];
    // One that is still at work would write into the folder while the test removes it.
    return Promise.allSettled(both).then(() => Promise.all(both));
  };
  return { install, folder: folderOf('opencode', ARM, env) };
}

it("installs the lockfile for the sandboxes' platform with no scripts, and keeps one copy", async () => {
  const { install, folder } = machine();
  expect(await install(INSTALLS)).toEqual([folder, folder]);
  expect(readFileSync(join(folder, 'node_modules/it/bin/opencode'), 'utf8')).toMatch(
    /^ci --ignore-scripts .*--os=linux --cpu=arm64/,
  );
  expect(existsSync(join(folder, 'package-lock.json'))).toBe(true);
  expect(readdirSync(dirname(folder))).toHaveLength(1);
  expect(await install('exit 1')).toEqual([folder, folder]);
});

it.each([
  [`${INSTALLS}; echo 'No route' >&2; exit 1`, 'No route'],
  ['mkdir node_modules', 'did not get a build'],
])('never uses what is left by: %s', async (npm, output) => {
  const { install, folder } = machine();
  await expect(install(npm)).rejects.toMatchObject({ output: expect.stringContaining(output) });
  expect(existsSync(folder)).toBe(false);
});

it.each(PINNED)('pins all of %s by content, and names no registry', (name) => {
  const { packages } = JSON.parse(readFileSync(packageFile(`sandbox-images/agents/${name}/package-lock.json`), 'utf8'));
  const unpinned = Object.entries(packages).filter(([path, each]) => path && (!each.integrity || each.resolved));
  expect(unpinned).toEqual([]);
});
