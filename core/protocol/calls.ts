/**
 * The worker opens one channel for each call, and each side sends one message on it: a JSON head, then a body of raw
 * bytes. A channel that the supervisor opens is a TCP connection to its proxy port instead.
 */

/** How much of a spawned process's standard error is kept. */
export const STDERR_TAIL_BYTES = 8 * 1024;

export interface Program {
  argv: readonly string[];
  cwd: string;
  /** Its whole environment. */
  env: Record<string, string>;
}

export interface ExecCall extends Program {
  op: 'exec';
  /** The call's body is the command's standard input. Closing the channel before the reply kills the command. */
  hasStdin: boolean;
  timeoutMs: number;
  maxOutputBytes: number;
  mergeOutput: boolean;
}

/** The call's body is the standard input, and the reply's the standard output. Closing the channel kills the process. */
export interface SpawnCall extends Program {
  op: 'spawn';
}

/** Marks a `CONNECT` that the supervisor wrote for a client that knows of no proxy, and so must see no answer to it. */
export const UNASKED_HEADER = 'drover-unasked';

export interface StandIn {
  host: string;
  port: number;
}

export type Call =
  /** `standIns` are registries on the worker's loopback. In a container, the supervisor listens on their ports too. */
  | { op: 'listen'; standIns: StandIn[] }
  | ExecCall
  | SpawnCall
  /** Follows each `spawn`, and is answered at the exit, with an `ExecReply`. Ending the call's body kills the process. */
  | { op: 'wait'; id: number }
  | { op: 'read'; cwd: string; path: string; maxBytes: number }
  /** The body is the file's content. */
  | { op: 'write'; cwd: string; path: string };

export interface ListenReply {
  proxyPort: number;
}

export interface SpawnReply {
  id: number;
}

export interface OutputSize {
  length: number;
  omitted: number;
}

/** The body is the standard output, then the standard error. */
export interface ExecReply {
  exitCode: number;
  timedOut: boolean;
  outOfMemory: boolean;
  stdout: OutputSize;
  stderr: OutputSize;
}

/** `length` is that of the body, which holds the file after a read. `problem` completes "Cannot read PATH: ". */
export type FileReply = { length: number } | { problem: string };

export type Body = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export interface Reply<Head> {
  head: Head;
  body: Body;
}
