// Bundles the supervisor into the one file that both kinds of sandbox run.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const target = join(root, 'dist', 'supervisor.mjs');

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: ['sandbox-images/supervisor/main.ts'],
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  write: false,
});

// A running worker may start a sandbox at any moment, and must never find half a file.
const draft = `${target}.${process.pid}`;
await mkdir(dirname(target), { recursive: true });
await writeFile(draft, outputFiles[0].contents);
await rename(draft, target);
