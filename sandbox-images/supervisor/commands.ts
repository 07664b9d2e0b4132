import { once } from 'node:events';
import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import type { ExecCall, ExecReply, Reply } from '../../core/protocol/calls.ts';
import { Capture, type Captured } from './capture.ts';
import { type Launcher, signalProcess } from './launcher.ts';
import { Pipes } from './pipes.ts';
import { errorCode, explain } from './problems.ts';

const NO_OUTPUT: Captured = { size: { length: 0, omitted: 0 }, chunks: [] };

interface Exit {
  exitCode: number;
  timedOut: boolean;
}

export class Commands {
  readonly #launcher: Launcher;
  readonly #pipes = new Pipes();

  constructor(launcher: Launcher) {
    this.#launcher = launcher;
  }

  async run(call: ExecCall, stdin: AsyncIterable<Buffer>, abandoned: AbortSignal): Promise<Reply<ExecReply>> {
    const killsBefore = this.#launcher.memoryKills();
    const capture = () => new Capture(this.#pipes.take(), call.maxOutputBytes);
    let stdout: Capture | undefined;
    let stderr: Capture | undefined;
    let exit: Exit;
    try {
      stdout = capture();
      stderr = call.mergeOutput ? undefined : capture();
      exit = await this.#runToExit(call, stdin, [stdout.fd, (stderr ?? stdout).fd], abandoned);
    } catch (error) {
      await Promise.all([stdout?.finish(), stderr?.finish()]);
      return notStarted(call, error);
    }
    const outOfMemory = this.#launcher.memoryKills() > killsBefore;
    const [out, err] = await Promise.all([stdout.finish(), stderr?.finish() ?? NO_OUTPUT]);
    return reply({ ...exit, outOfMemory }, out, err);
  }

  /** Throws if the program cannot be started. */
  async #runToExit(
    { argv: [program = '', ...args], cwd, env, hasStdin, timeoutMs }: ExecCall,
    stdin: AsyncIterable<Buffer>,
    outputs: [number, number],
    abandoned: AbortSignal,
  ): Promise<Exit> {
    abandoned.throwIfAborted();
    const child = this.#launcher.spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [hasStdin ? 'pipe' : 'ignore', ...outputs],
    });
    const kill = () => child.pid !== undefined && signalProcess(-child.pid, 'SIGKILL');
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      kill();
    }, timeoutMs);
    abandoned.addEventListener('abort', kill);
    if (child.stdin) void feed(child.stdin, stdin);
    try {
      const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
      return { exitCode: code ?? 128 + (constants.signals[signal] ?? 0), timedOut };
    } finally {
      clearTimeout(timer);
      abandoned.removeEventListener('abort', kill);
    }
  }
}

async function feed(input: Writable, chunks: AsyncIterable<Buffer>): Promise<void> {
  // A command is free to exit without reading its input.
  input.on('error', () => {});
  try {
    for await (const chunk of chunks) await new Promise((resolve) => input.write(chunk, resolve));
    input.end();
  } catch {
    // The call was abandoned, which kills the command. Its input stays open so that it cannot take part for the whole.
  }
}

/** Answers as a shell would. */
function notStarted(call: ExecCall, error: unknown): Reply<ExecReply> {
  const isMissing = errorCode(error) === 'ENOENT';
  const message = Buffer.from(`${call.argv[0]}: ${isMissing ? 'command not found' : explain(error)}\n`);
  const kept = message.subarray(0, call.maxOutputBytes);
  const output = { size: { length: kept.length, omitted: message.length - kept.length }, chunks: [kept] };
  const status = { exitCode: isMissing ? 127 : 126, timedOut: false, outOfMemory: false };
  return call.mergeOutput ? reply(status, output, NO_OUTPUT) : reply(status, NO_OUTPUT, output);
}

function reply(status: Exit & { outOfMemory: boolean }, stdout: Captured, stderr: Captured): Reply<ExecReply> {
  return { head: { ...status, stdout: stdout.size, stderr: stderr.size }, body: [...stdout.chunks, ...stderr.chunks] };
}
