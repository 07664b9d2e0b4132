import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root } from './project.mjs';
import { runStep } from './step.mjs';

export const BIN = 'dist/cli/main.js';
const STAMP = 'dist/sources.json';

export async function build() {
  // Taken first, so that a file edited during the build is built again next time.
  const hash = hashSources();
  rmSync(join(root, STAMP), { force: true });
  await runStep('Bundling the program', process.execPath, ['scripts/bundle.mjs']);
  await runStep('Bundling the web page', process.execPath, ['scripts/bundle-page.mjs']);
  await runStep('Writing the JSON Schema', process.execPath, ['--import', 'tsx', 'scripts/write-schema.ts']);
  chmodSync(join(root, BIN), 0o755);
  writeFileSync(join(root, STAMP), JSON.stringify({ hash }));
}

export async function ensureBuilt() {
  if (existsSync(join(root, BIN)) && readJson(STAMP)?.hash === hashSources()) return;
  console.error('Building…');
  await build();
}

/** By content, since checking out a branch and back changes every time stamp. */
function hashSources() {
  const inputs = [
    'package.json',
    'package-lock.json',
    'tsconfig.json',
    'scripts',
    ...readJson('tsconfig.json').include,
  ];
  const hash = createHash('sha256');
  for (const path of inputs.flatMap(filesUnder)) hash.update(`\0${path}\0`).update(readFileSync(join(root, path)));
  return hash.digest('hex');
}

function filesUnder(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}
