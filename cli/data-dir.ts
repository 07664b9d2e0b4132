import { createHash, randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { Misconfiguration, messageOf } from '../core/errors.ts';

/** Named for the workflow's folder, so that a person can find it, and for its whole path, so that it is its own. */
export function defaultDataDir(file: string, env: NodeJS.ProcessEnv): string {
  const path = existsSync(file) ? realpathSync(file) : resolve(file);
  const hash = createHash('sha256').update(path).digest('hex').slice(0, 8);
  const stateHome = env.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  return join(stateHome, 'drover', `${basename(dirname(path))}-${hash}`);
}

export async function makeDataDir(dataDir: string): Promise<void> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new Misconfiguration(
      `The data directory cannot be made: ${messageOf(error)}.`,
      'Give another with --data-dir.',
    );
  });
}

/** The API's token when the workflow sets none. It lasts, and processes that share the folder agree on it. */
export async function generatedToken(dataDir: string): Promise<string> {
  const file = join(dataDir, 'token');
  const draft = `${file}.${process.pid}`;
  await writeFile(draft, randomBytes(24).toString('base64url'), { mode: 0o600 });
  await link(draft, file).catch((error) => (error.code === 'EEXIST' ? undefined : Promise.reject(error)));
  await rm(draft);
  return (await readFile(file, 'utf8')).trim();
}
