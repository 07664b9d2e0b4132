/** The pinned programs. Drover ships only their lockfiles, and installs each on the machine that first needs it. */

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { chmod, cp, mkdir, mkdtemp, readdir, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, Refusal } from '../../../core/errors.ts';
import type { AgentProgram, Platform } from '../../../core/ports/agent.ts';
import { entriesNamed, keepInUse, removeTree, unusedSince } from '../../../support/folder-use.ts';
import { packageFile } from '../../../support/package-files.ts';

const TIMEOUT_MS = 20 * 60_000;
const DRAFT_PREFIX = 'installing-';
const ABANDONED_MS = 60_000;

/** By folder under sandbox-images/agents/. npm takes each binary as optional, and is silent if it fails to get it. */
export const BINARIES = {
  codex: /vendor.+bin.codex$/,
  claude: /claude-agent-sdk-[\w-]+.claude$/,
  opencode: /bin.opencode$/,
};

type Pin = keyof typeof BINARIES;

function sourceOf(pin: Pin): string {
  return packageFile(`sandbox-images/agents/${pin}`);
}

function nameOf(pin: Pin): string {
  const lockfile = readFileSync(join(sourceOf(pin), 'package-lock.json'));
  return `${pin}-${createHash('sha256').update(lockfile).digest('hex').slice(0, 12)}`;
}

/** Where the program is, once it has been installed. */
export function folderOf(pin: Pin, { os, cpu }: Platform, env: NodeJS.ProcessEnv): string {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'drover', 'agents', `${nameOf(pin)}-${os}-${cpu}`);
}

export function pinnedProgram(pin: Pin, env: NodeJS.ProcessEnv): AgentProgram {
  return {
    name: nameOf(pin),
    async folder(onProgress, platform) {
      const folder = folderOf(pin, platform, env);
      if (existsSync(folder)) return folder;
      onProgress(`Installing ${pin} from npm. This happens once.`);
      await install(pin, platform, folder, env).catch((cause) => {
        // Another worker may have finished first.
        if (existsSync(folder)) return;
        const message = `The ${pin} agent could not be installed for ${platform.os} on ${platform.cpu}.`;
        const fix = `Make sure that npm works for the worker and may write to ${dirname(folder)}, or put the agent in the sandbox's image and set \`agent.command\`.`;
        throw new Refusal(message, fix, { output: messageOf(cause), cause });
      });
      return folder;
    },
  };
}

/** The folder gets its name only when it is whole. */
async function install(pin: Pin, { os, cpu }: Platform, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const cache = dirname(folder);
  await mkdir(cache, { recursive: true });
  const drafts = await entriesNamed(cache, new RegExp(`^${DRAFT_PREFIX}`));
  for await (const abandoned of unusedSince(Date.now() - ABANDONED_MS, drafts)) await removeTree(abandoned);

  const draft = await mkdtemp(join(cache, DRAFT_PREFIX));
  const release = keepInUse(draft);
  try {
    await cp(sourceOf(pin), draft, { recursive: true });
    const flags = ['--ignore-scripts', '--include=optional', '--no-audit', '--no-fund', '--no-engine-strict'];
    const target = [`--os=${os}`, `--cpu=${cpu}`, ...(os === 'linux' ? ['--libc=glibc'] : [])];
    // npm on Windows is a batch file, which only a shell starts.
    const options = { cwd: draft, env, timeout: TIMEOUT_MS, shell: process.platform === 'win32' };
    await promisify(execFile)('npm', ['ci', ...flags, ...target], options);
    const files = await readdir(draft, { recursive: true });
    if (!files.some((file) => BINARIES[pin].test(file))) throw new Error('npm did not get a build for this platform.');
    await chmod(draft, 0o755);
    await rename(draft, folder);
  } finally {
    release();
    await removeTree(draft);
  }
}
