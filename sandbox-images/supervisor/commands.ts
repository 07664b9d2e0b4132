import { once } from 'node:events';
import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import {
  type ExecCall,
  type ExecReply,
  type Program,
  type Reply,
  type SpawnReply,
  STDERR_TAIL_BYTES,
} from '../../core/protocol/calls.ts';
import { ProtocolError } from '../../core/protocol/frames.ts';
import { Capture, type Captured, NO_OUTPUT } from './capture.ts';
import { type Launcher, signalProcess } from './launcher.ts';
import { LiveOutput } from './live-output.ts';
import { Pipes } from './pipes.ts';
import { errorCode, explain } from './problems.ts';

interface Exit {
  exitCode: number;
  timedOut: boolean;
}

/** Where a program's standard output goes. */
type Sink = Pick<Capture, 'fd' | 'finish'>;

interface Launch extends Program {
  stdin: AsyncIterable<Buffer> | null;
  /** Null is no limit. Such a program takes its process group with it when it exits. */
  timeoutMs: number | null;
  /** Aborting kills the program. */
  signal: AbortSignal;
}

export class Commands {
  readonly #launcher: Launcher;
  readonly #pipes = new Pipes();
  readonly #spawned = new Map<number, { exited: Promise<Reply<ExecReply>>; kill(): void }>();
  #nextId = 0;

  constructor(launcher: Launcher) {
    this.#launcher = launcher;
  }

  run(call: ExecCall, stdin: AsyncIterable<Buffer>, abandoned: AbortSignal): Promise<Reply<ExecReply>> {
    const capture = () => new Capture(this.#pipes.take(), call.maxOutputBytes);
    const launch = { ...call, stdin: call.hasStdin ? stdin : null, signal: abandoned };
    return this.#run(launch, capture, call.mergeOutput ? null : capture, call.maxOutputBytes);
  }

  spawn(program: Program, stdin: AsyncIterable<Buffer>, abandoned: AbortSignal): Reply<SpawnReply> {
    const killed = new AbortController();
    const kill = () => killed.abort();
    if (abandoned.aborted) kill();
    abandoned.addEventListener('abort', kill);
    let stdout: LiveOutput | undefined;
    const exited = this.#run(
      { ...program, stdin, timeoutMs: null, signal: killed.signal },
      () => {
        stdout = new LiveOutput(this.#pipes.take());
        return stdout;
      },
      () => new Capture(this.#pipes.take(), STDERR_TAIL_BYTES, STDERR_TAIL_BYTES),
      STDERR_TAIL_BYTES,
    );
    const id = this.#nextId++;
    this.#spawned.set(id, { exited, kill });
    return { head: { id }, body: stdout?.chunks() ?? [] };
  }

  /** The end of `body` is the order to kill. */
  wait(id: number, body: AsyncIterable<Buffer>): Promise<Reply<ExecReply>> {
    const spawned = this.#spawned.get(id);
    if (spawned === undefined) throw new ProtocolError('a wait for no process');
    this.#spawned.delete(id);
    body[Symbol.asyncIterator]().next().then(spawned.kill, spawned.kill);
    return spawned.exited;
  }

  /** Without `openStderr`, both outputs go to one sink. */
  async #run(
    launch: Launch,
    openStdout: () => Sink,
    openStderr: (() => Sink) | null,
    maxOutputBytes: number,
  ): Promise<Reply<ExecReply>> {
    const killsBefore = this.#launcher.memoryKills();
    let stdout: Sink | undefined;
    let stderr: Sink | undefined;
    let exit: Exit;
    try {
      stdout = openStdout();
      stderr = openStderr?.();
      exit = await this.#runToExit(launch, [stdout.fd, (stderr ?? stdout).fd]);
    } catch (error) {
      await Promise.all([stdout?.finish(), stderr?.finish()]);
      const { status, output } = notStarted(launch, error, maxOutputBytes);
      return openStderr ? reply(status, NO_OUTPUT, output) : reply(status, output, NO_OUTPUT);
    }
    const outOfMemory = this.#launcher.memoryKills() > killsBefore;
    const [out, err] = await Promise.all([stdout.finish(), stderr?.finish() ?? NO_OUTPUT]);
    return reply({ ...exit, outOfMemory }, out, err);
  }

  /** Throws if the program cannot be started. */
  async #runToExit(
    { argv: [program = '', ...args], cwd, env, stdin, timeoutMs, signal }: Launch,
    outputs: [number, number],
  ): Promise<Exit> {
    signal.throwIfAborted();
    const child = this.#launcher.spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [stdin ? 'pipe' : 'ignore', ...outputs],
    });
    const kill = () => child.pid !== undefined && signalProcess(-child.pid, 'SIGKILL');
    let timedOut = false;
    const timeOut = () => {
      timedOut = true;
      kill();
    };
    const timer = timeoutMs === null ? undefined : setTimeout(timeOut, timeoutMs);
    signal.addEventListener('abort', kill);
    if (stdin && child.stdin) void feed(child.stdin, stdin);
    try {
      const [code, killedBy] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
      if (timeoutMs === null) kill();
      return { exitCode: code ?? 128 + (constants.signals[killedBy] ?? 0), timedOut };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', kill);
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
function notStarted({ argv }: Program, error: unknown, maxOutputBytes: number) {
  const isMissing = errorCode(error) === 'ENOENT';
  const message = Buffer.from(`${argv[0]}: ${isMissing ? 'command not found' : explain(error)}\n`);
  const kept = message.subarray(0, maxOutputBytes);
  const output = { size: { length: kept.length, omitted: message.length - kept.length }, chunks: [kept] };
  return { status: { exitCode: isMissing ? 127 : 126, timedOut: false, outOfMemory: false }, output };
}

function reply(status: Exit & { outOfMemory: boolean }, stdout: Captured, stderr: Captured): Reply<ExecReply> {
  return { head: { ...status, stdout: stdout.size, stderr: stderr.size }, body: [...stdout.chunks, ...stderr.chunks] };
}
