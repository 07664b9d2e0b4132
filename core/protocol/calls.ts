/**
 * The worker opens one channel for each call, and each side sends one message on it: a JSON head, then a body of raw
 * bytes. A channel that the supervisor opens is a TCP connection to its proxy port instead.
 */

export interface ExecCall {
  op: 'exec';
  argv: readonly string[];
  cwd: string;
  /** The command's whole environment. */
  env: Record<string, string>;
  /** The call's body is the command's standard input. Closing the channel before the reply kills the command. */
  hasStdin: boolean;
  timeoutMs: number;
  maxOutputBytes: number;
  mergeOutput: boolean;
}

export type Call =
  | { op: 'listen' }
  | ExecCall
  | { op: 'read'; cwd: string; path: string; maxBytes: number }
  /** The body is the file's content. */
  | { op: 'write'; cwd: string; path: string };

export interface ListenReply {
  proxyPort: number;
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

export interface Reply<Head> {
  head: Head;
  body: readonly Uint8Array[];
}
