import type { Command, Sandbox } from '../../core/ports/sandbox.ts';
import { textOf } from '../sandbox/shell.ts';
import { CLONE } from './git-scripts.ts';
import type { Source } from './source.ts';

const TIMEOUT_MS = 15 * 60_000;

/** The most that a script may print, and so the largest pack. */
export const MAX_PACK_BYTES = 64 * 1024 * 1024;

/** Setup may have installed the project's git hooks, and the agent may have set these as it liked. */
const SETTINGS = { 'core.hooksPath': '/dev/null', 'commit.gpgSign': 'false', 'gc.auto': '0' };

const SETTINGS_ENV = Object.fromEntries([
  ['GIT_CONFIG_COUNT', String(Object.keys(SETTINGS).length)],
  ...Object.entries(SETTINGS).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]),
]);

export class GitScriptError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

export class TooLarge extends GitScriptError {
  constructor(limit: number) {
    super(`The changes take more than the ${Math.floor(limit / 2 ** 20)} MiB that there is room for.`, 1);
  }
}

/** Runs one of `git-scripts.ts`, and returns what it printed. */
export async function runGit(
  sandbox: Sandbox,
  script: string,
  env: Record<string, string>,
  stdin?: Command['stdin'],
): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await sandbox.exec({
    argv: ['sh', '-ec', script],
    // With .git deleted, git would otherwise go on to whatever repository a host sandbox happens to lie in.
    env: { ...SETTINGS_ENV, GIT_DIR: '.git', ...env },
    stdin,
    timeoutMs: TIMEOUT_MS,
    maxOutputBytes: MAX_PACK_BYTES,
  });
  if (exitCode !== 0) throw new GitScriptError(textOf(stderr).trim().slice(-2_000) || 'git failed.', exitCode);
  if (stdout.omitted > 0) throw new TooLarge(MAX_PACK_BYTES);
  return Buffer.from(stdout.bytes.buffer, stdout.bytes.byteOffset, stdout.bytes.byteLength);
}

/**
 * Fills the workspace from the mirror. The clone has no remote, and so no credential. `existing` is the commit of a
 * clone that is there already: it gets only what it lacks, and keeps its ignored files.
 */
export async function clone(
  sandbox: Sandbox,
  source: Source,
  branch: string,
  commit: string,
  existing: string | null = null,
): Promise<void> {
  const { mirror, base, baseSha, branchSha } = source;
  const pack = mirror.pack([commit, baseSha, branchSha ?? baseSha], existing ? [existing] : []);
  await runGit(sandbox, CLONE, { BASE: base, BASE_SHA: baseSha, BRANCH: branch, COMMIT: commit }, pack);
}
