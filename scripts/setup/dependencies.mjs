import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root } from './project.mjs';
import { runStep } from './step.mjs';

export async function ensureDependencies() {
  if (isInstalled()) return;
  console.error('Installing dependencies…');
  await runStep('Installing dependencies', 'npm', [
    'ci',
    '--include=dev',
    '--include=optional',
    '--no-audit',
    '--no-fund',
    // Under `npm install --global URL`, npm passes that flag on. And this may be its `prepare` script already.
    '--global=false',
    '--ignore-scripts',
  ]);
}

/** Compares the packages themselves with the lockfile, so it does not matter what installed them or when. */
function isInstalled() {
  const packages = readJson('package-lock.json')?.packages;
  return (
    packages !== undefined && Object.entries(packages).every(([path, locked]) => path === '' || matches(path, locked))
  );
}

function matches(path, locked) {
  const installed = readJson(join(path, 'package.json'));
  // Most optional packages are binaries for other systems.
  if (installed === undefined) return locked.optional === true;
  // npm links programs only when everything is unpacked, so these show that it was not interrupted.
  const links = join(root, path.slice(0, path.lastIndexOf('node_modules/')), 'node_modules', '.bin');
  return (
    installed.version.replace(/^v/, '') === locked.version &&
    Object.keys(locked.bin ?? {}).every((name) => existsSync(join(links, name)))
  );
}
