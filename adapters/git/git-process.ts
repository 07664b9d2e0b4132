import { spawn } from 'node:child_process';
import { Misconfiguration, Outage, Refusal } from '../../core/errors.ts';
import { isDiskFull } from '../../support/disk.ts';

export interface GitCall {
  /** The subcommand and its arguments. */
  args: readonly string[];
  /** Settings that outrank every config file. They show in the process list, so they hold no secret. */
  config: readonly string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string | Uint8Array;
  /** What is called unavailable when the deadline passes. */
  service: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface GitResult {
  status: number;
  stdout: string;
  stderr: string;
}

const MAX_STDOUT_MIB = 128;
const MAX_STDERR_CHARACTERS = 64 * 1024;
const KILL_GRACE_MS = 2000;

/** Runs git to its end, whatever its exit status. Throws the signal's reason on abort, once git is gone. */
export async function runGit(call: GitCall): Promise<GitResult> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const git = start(call);
  for await (const chunk of git.output) {
    size += chunk.length;
    if (size > MAX_STDOUT_MIB * 1024 * 1024) {
      throw new Refusal(
        `git ${call.args[0]} gave more than ${MAX_STDOUT_MIB} MiB of output.`,
        'Keep files of that size out of the repository.',
      );
    }
    chunks.push(chunk);
  }
  return { ...(await git.outcome()), stdout: Buffer.concat(chunks).toString() };
}

/** Yields git's output at the reader's pace, and throws at the end if git failed. Leaving early stops git. */
export async function* streamGit(call: GitCall): AsyncGenerator<Uint8Array> {
  const git = start(call);
  yield* git.output;
  const outcome = await git.outcome();
  if (outcome.status !== 0) throw unexpectedFailure(call.args, outcome);
}

/** The error for a command that had no reason to fail, other than the state of this machine. */
export function unexpectedFailure(args: readonly string[], { status, stderr }: Omit<GitResult, 'stdout'>): Error {
  if (isDiskFull(stderr)) return new Outage('Disk space', 'git has no room left to write its mirror');
  return new Error(`git ${args[0]} exited with status ${status}: ${stderr.trim()}`);
}

function start(call: GitCall) {
  call.signal?.throwIfAborted();
  const options = [...(call.cwd ? ['-C', call.cwd] : []), ...call.config.flatMap((setting) => ['-c', setting])];
  // In a session of its own, git has no terminal for SSH to prompt on, and its children can be stopped with it.
  const child = spawn('git', [...options, ...call.args], { env: call.env, detached: true });

  let stderr = '';
  let failure: unknown;
  let killer: NodeJS.Timeout | undefined;

  function stop(reason: unknown): void {
    failure ??= reason;
    // SIGTERM comes first so that git can remove its lock files.
    signalGroup(child.pid, 'SIGTERM');
    killer ??= setTimeout(() => {
      signalGroup(child.pid, 'SIGKILL');
      child.stderr.destroy();
    }, KILL_GRACE_MS);
    child.stdout.destroy();
  }

  const onAbort = () => stop(call.signal?.reason);
  const onDeadline = () => stop(new Outage(call.service, `git ${call.args[0]} took over ${call.timeoutMs / 1000} s`));
  const deadline = setTimeout(onDeadline, call.timeoutMs);
  call.signal?.addEventListener('abort', onAbort);

  const closed = new Promise<void>((resolve) => {
    child.on('close', () => {
      clearTimeout(deadline);
      clearTimeout(killer);
      call.signal?.removeEventListener('abort', onAbort);
      resolve();
    });
  });
  child.on('error', (error) => {
    failure ??= startFailure(error);
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (stderr.length < MAX_STDERR_CHARACTERS) stderr += text;
  });
  // Git may exit without reading all of its input. Its exit status then tells the story.
  child.stdin.on('error', () => {}).end(call.input);

  async function* output(): AsyncGenerator<Uint8Array> {
    try {
      yield* child.stdout;
    } catch (error) {
      throw failure ?? error;
    } finally {
      const isRunning = child.exitCode === null && child.signalCode === null;
      if (isRunning && !child.stdout.readableEnded) stop(new Error('Nobody is reading from git.'));
      await closed;
    }
  }

  async function outcome(): Promise<Omit<GitResult, 'stdout'>> {
    await closed;
    if (failure !== undefined) throw failure;
    if (child.exitCode === null) throw new Outage('git', `git ${call.args[0]} was ended by ${child.signalCode}`);
    return { status: child.exitCode, stderr };
  }

  return { output: output(), outcome };
}

function startFailure(cause: NodeJS.ErrnoException): Error {
  if (cause.code !== 'ENOENT') return new Outage('git', `it could not be started (${cause.code})`);
  return new Misconfiguration('Drover cannot find the git program.', 'Install git 2.34 or later, and put it on PATH.');
}

function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (leader !== undefined) process.kill(-leader, signal);
  } catch {
    // The group has ended already.
  }
}
