import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const parent = dirname(dirname(fileURLToPath(import.meta.url)));

// Bundled code sits one folder deeper than the source, under `dist/`.
const root = existsSync(join(parent, 'package.json')) ? parent : dirname(parent);

/** The absolute path of a file that ships with Drover, such as a prompt, given from the top of the package. */
export function packageFile(path: string): string {
  return join(root, path);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}
