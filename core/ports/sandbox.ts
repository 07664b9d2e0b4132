import type { Readable, Writable } from 'node:stream';

export interface Command {
  /** Run as it is, with no shell, in the workspace. */
  argv: readonly string[];
  /** Added to the sandbox's environment. */
  env?: Record<string, string>;
  /** Without it, standard input is empty. */
  stdin?: Uint8Array | AsyncIterable<Uint8Array>;
  /** The command's whole process group is killed when this passes. */
  timeoutMs: number;
  /** Of a longer output, the first and last halves of this many bytes are kept. */
  maxOutputBytes: number;
  /** Send standard error to `stdout` too, in the order written. */
  mergeOutput?: boolean;
}

export interface Output {
  bytes: Uint8Array;
  /** How many bytes were dropped from the middle of `bytes`. */
  omitted: number;
}

export interface CommandResult {
  /** 128 plus the signal's number for a killed command, and 127 for a program that is not there. */
  exitCode: number;
  timedOut: boolean;
  /** The sandbox's memory limit killed a process while the command ran. */
  outOfMemory: boolean;
  stdout: Output;
  stderr: Output;
}

export interface ProcessExit extends Pick<CommandResult, 'exitCode' | 'outOfMemory'> {
  /** The last 8 KiB of its standard error. */
  stderr: string;
}

/** A program that is talked to while it runs. Neither stream ever emits an error: `exited` says what happened. */
export interface SandboxProcess {
  /** What is written after the process has gone is dropped. */
  readonly stdin: Writable;
  /** Left unread, it holds the process up. It ends after the exit, and destroying it kills the process. */
  readonly stdout: Readable;
  /** Does not wait for `stdout` to be read. Rejects as other calls do when the sandbox ends, and may be ignored. */
  readonly exited: Promise<ProcessExit>;
  /** Kills its whole process group, as its own exit does. Safe to repeat. */
  kill(): void;
}

export type RequestHandler = (request: Request) => Promise<Response>;

export interface NetworkPolicy {
  /** `host` (ports 80 and 443), `host:port` or `*.domain`. A private address is reached only if listed exactly. */
  hosts: readonly string[];
  /** Allowed too, but never at a private address, whatever their names come to resolve to. */
  publicHosts: readonly string[] | 'any';
}

export interface NetworkUse {
  /** Each in the form that would allow it in `NetworkPolicy.hosts`. */
  reached: string[];
  refused: string[];
}

/** The sandbox died or broke its protocol. A fresh one can continue from the last checkpoint. */
export class SandboxLost extends Error {}

/** A file operation failed for a reason that the agent can act on. The message is fit for the model. */
export class FileError extends Error {}

/** One isolated machine. After `close`, or once the signal given to `open` aborts, every call rejects. */
export interface Sandbox {
  /** The absolute path of the workspace, which starts as an empty, writable folder. */
  readonly workspace: string;
  /** Resolves when the command exits, even if it left background processes, which live until `close`. */
  exec(command: Command): Promise<CommandResult>;
  /** Starts a process with no time limit. One that cannot start exits as it would under `exec`. */
  spawn(command: Pick<Command, 'argv' | 'env'>): Promise<SandboxProcess>;
  /**
   * Answers the sandbox's requests for `path` (such as `/models`) and below, in place of any earlier handler there, and
   * returns its URL as seen from inside. A request keeps its whole path, has a body of at most 32 MiB, and its signal
   * aborts when the client leaves. Network policy and `beforeConnecting` do not apply.
   */
  serve(path: string, handler: RequestHandler): string;
  /** Relative paths start at the workspace. Throws a `FileError` for a file longer than `maxBytes`. */
  readFile(path: string, maxBytes: number): Promise<Uint8Array>;
  /** Creates missing folders, and keeps the mode of an existing file. */
  writeFile(path: string, content: Uint8Array): Promise<void>;
  /** Nothing is allowed at first. Connections that were opened under the earlier policy are cut. */
  setNetwork(policy: NetworkPolicy): void;
  /** Each allowed connection waits for `hook`, and fails if that does. Null removes it. */
  beforeConnecting(hook: ((host: string) => Promise<void>) | null): void;
  /** The hosts tried since the last call of this method. */
  takeNetworkUse(): NetworkUse;
  /** Ends every process and removes every file. Never throws, and is safe to repeat. */
  close(): Promise<void>;
}
