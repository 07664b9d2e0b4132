import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { Misconfiguration, messageOf, Refusal } from '../../core/errors.ts';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import type { SandboxRequest } from '../../core/ports/sandboxes.ts';
import { entriesNamed, keepInUse, removeTree, unusedSince } from '../../support/folder-use.ts';
import { type Machine, type Machines, programVariables, StderrTail } from './machine.ts';
import { supervisorBundle } from './supervisor-bundle.ts';
import { unlessAborted } from './unless-aborted.ts';

const FOLDER_NAME = /^[0-9a-f]{10}$/;
const INHERITED = ['PATH', 'USER', 'LOGNAME', 'TZ'];
/** Long enough for a supervisor to remove a large workspace. */
const STOP_TIMEOUT_MS = 30_000;

/** Runs each supervisor as a child process. This isolates nothing and limits nothing. */
export class HostMachines implements Machines {
  readonly #env: Record<string, string> = {};
  readonly #dir: string;

  constructor(env: NodeJS.ProcessEnv, dir: string) {
    this.#dir = dir;
    for (const name of INHERITED) {
      if (env[name] !== undefined) this.#env[name] = env[name];
    }
  }

  async start({ program, onProgress, signal }: SandboxRequest): Promise<Machine> {
    if (process.platform === 'win32') {
      throw new Misconfiguration('The host sandbox does not run on Windows.', 'Use `sandbox.kind: docker`, or WSL.');
    }
    const platform = { os: process.platform, cpu: process.arch };
    const programEnv =
      program && programVariables(await unlessAborted(program.folder(onProgress, platform), signal), process.execPath);
    // The name is short because tools make sockets under TMPDIR, and a socket's path holds about 100 bytes.
    const folder = join(await this.#ensureDir(), randomBytes(5).toString('hex'));
    const child = spawn(process.execPath, [supervisorBundle(), folder], {
      // Its own session spares it a Ctrl-C meant for the worker, which then decides when it ends.
      detached: true,
      cwd: '/',
      env: { ...this.#env, TMPDIR: folder },
    });
    const stderr = new StderrTail();
    child.stderr.on('data', (chunk: Buffer) => stderr.append(chunk));
    child.on('error', (error) => stderr.append(Buffer.from(error.message)));
    child.once('close', keepInUse(folder));
    const closed = new Promise((resolve) => child.once('close', resolve));

    return {
      fromSupervisor: child.stdout,
      toSupervisor: child.stdin,
      stderr,
      workspace: join(folder, 'workspace'),
      home: join(folder, 'home'),
      tmp: join(folder, 'tmp'),
      env: { ...this.#env, ...programEnv },
      async stop() {
        child.stdin.destroy();
        const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
        await closed;
        clearTimeout(timer);
        // A supervisor that was killed could not do this itself.
        await removeTree(folder);
      },
    };
  }

  async *leftovers({ abandoned }: Cutoffs): AsyncGenerator<Leftover> {
    for await (const folder of unusedSince(abandoned, await entriesNamed(this.#dir, FOLDER_NAME))) {
      yield { name: `the sandbox ${folder}`, remove: () => removeTree(folder).then(() => true) };
    }
  }

  async #ensureDir(): Promise<string> {
    try {
      await mkdir(this.#dir, { recursive: true });
      return await realpath(this.#dir);
    } catch (cause) {
      const fix = 'Make that folder writable, or choose another data directory.';
      throw new Refusal(`Sandboxes cannot be made in ${this.#dir}.`, fix, { output: messageOf(cause), cause });
    }
  }
}
