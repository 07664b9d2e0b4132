import { messageOf } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import {
  type Command,
  type CommandResult,
  FileError,
  type NetworkPolicy,
  type NetworkUse,
  type RequestHandler,
  type Sandbox,
  SandboxLost,
  type SandboxProcess,
} from '../../core/ports/sandbox.ts';
import type { Body, Call } from '../../core/protocol/calls.ts';
import { ProtocolError } from '../../core/protocol/frames.ts';
import { Link } from '../../core/protocol/link.ts';
import { MessageReader, writeMessage } from '../../core/protocol/messages.ts';
import { bareHost } from '../../support/outbound/proxies.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { baseEnvironment, GIT_CONFIG, LOOPBACK, withJavaOptions } from './environment.ts';
import type { Machine } from './machine.ts';
import { startProcess } from './process.ts';
import { readExecReply, readFileReply, readListenReply } from './replies.ts';
import { trustAlso } from './trust.ts';

/** How long a reply may take, beyond a command's own time limit. */
const REPLY_TIMEOUT_MS = 120_000;
/** A longer timer would fire at once. */
const MAX_COMMAND_MS = 2 ** 31 - 1 - REPLY_TIMEOUT_MS;
/** The most that one buffer is sure to hold. */
const MAX_BYTES = 2 ** 31 - 1;

/** The worker's end of one sandbox, of either kind. */
export class SupervisedSandbox implements Sandbox {
  readonly workspace: string;
  /** How many connections the supervisor has carried to the gateway. */
  relayedConnections = 0;
  readonly #machine: Machine;
  readonly #log: Log;
  readonly #signal: AbortSignal;
  readonly #link: Link;
  readonly #gateway: Gateway;
  readonly #onAbort = () => this.#end(this.#signal.reason);
  #env: Record<string, string> = {};
  /** `reason` is what every call rejects with from then on. */
  #ending: { reason: unknown; stopped: Promise<void> } | undefined;

  constructor(machine: Machine, log: Log, signal: AbortSignal, gateway: Gateway) {
    this.#gateway = gateway;
    this.workspace = machine.workspace;
    this.#machine = machine;
    this.#log = log;
    this.#signal = signal;
    this.#link = new Link({
      side: 'worker',
      input: machine.fromSupervisor,
      output: machine.toSupervisor,
      onChannel: (channel) => {
        this.relayedConnections++;
        this.#gateway.serve(channel);
      },
      onLost: (what) => this.#lose(what),
    });
    if (signal.aborted) this.#onAbort();
    else signal.addEventListener('abort', this.#onAbort);
  }

  /** Waits for the supervisor, and sets up the environment of commands. Comes before any other call. */
  async prepare(env: Record<string, string>): Promise<void> {
    const { registries, authorities } = this.#gateway;
    const standIns = registries.destinations.filter(({ host }) => LOOPBACK.includes(bareHost(host)));
    const { proxyPort } = await this.#call({ op: 'listen', standIns }, [], readListenReply);
    this.#gateway.endpoints.origin = `http://127.0.0.1:${proxyPort}`;
    const trust = await trustAlso(authorities, this, `${this.#machine.home}/.drover/trust`, this.#machine.env);
    const variables = { ...baseEnvironment(this.#machine, proxyPort), ...trust.variables, ...env };
    this.#env = withJavaOptions(variables, proxyPort, trust.javaOptions);
    // Setup may have added to the one in a cached environment.
    if (!this.#machine.isRestored) await this.writeFile(`${this.#machine.home}/.gitconfig`, Buffer.from(GIT_CONFIG));
  }

  exec({ argv, env, stdin, mergeOutput = false, ...limits }: Command): Promise<CommandResult> {
    const maxOutputBytes = Math.min(limits.maxOutputBytes, MAX_BYTES);
    const call: Call = {
      op: 'exec',
      argv,
      cwd: this.workspace,
      env: { ...this.#env, ...env },
      hasStdin: stdin !== undefined,
      timeoutMs: Math.min(limits.timeoutMs, MAX_COMMAND_MS),
      maxOutputBytes,
      mergeOutput,
    };
    const body = stdin instanceof Uint8Array ? [stdin] : (stdin ?? []);
    return this.#call(call, body, (reader) => readExecReply(reader, maxOutputBytes));
  }

  spawn({ argv, env }: Pick<Command, 'argv' | 'env'>): Promise<SandboxProcess> {
    const call: Call = { op: 'spawn', argv, cwd: this.workspace, env: { ...this.#env, ...env } };
    return startProcess(call, this.#link, (error) => this.#reasonFor(error));
  }

  serve(path: string, handler: RequestHandler): string {
    return this.#gateway.endpoints.add(path, handler);
  }

  async readFile(path: string, maxBytes: number): Promise<Uint8Array> {
    const call: Call = { op: 'read', cwd: this.workspace, path, maxBytes: Math.min(maxBytes, MAX_BYTES) };
    const reply = await this.#call(call, [], (reader) => readFileReply(reader, call.maxBytes));
    if ('problem' in reply) throw new FileError(`Cannot read ${path}: ${reply.problem}.`);
    return reply.content;
  }

  async writeFile(path: string, content: Uint8Array): Promise<void> {
    const call: Call = { op: 'write', cwd: this.workspace, path };
    const reply = await this.#call(call, [content], (reader) => readFileReply(reader, 0));
    if ('problem' in reply) throw new FileError(`Cannot write ${path}: ${reply.problem}.`);
  }

  setNetwork(policy: NetworkPolicy): void {
    this.#gateway.setPolicy(policy);
  }

  beforeConnecting(hook: Gateway['exit']['beforeConnecting']): void {
    this.#gateway.exit.beforeConnecting = hook;
  }

  takeNetworkUse(): NetworkUse {
    return this.#gateway.exit.takeUse();
  }

  close(): Promise<void> {
    return this.#end(new SandboxLost('The sandbox has been closed.'));
  }

  async #call<T>(call: Call, body: Body, readReply: (reader: MessageReader) => Promise<T>): Promise<T> {
    const timeoutMs = REPLY_TIMEOUT_MS + (call.op === 'exec' ? call.timeoutMs : 0);
    const timer = setTimeout(() => this.#lose('did not answer in time'), timeoutMs);
    const channel = await this.#link.open();
    try {
      const reply = readReply(new MessageReader(channel));
      // The reply can come before the whole body has gone, and the body can fail before there is a reply.
      return await Promise.race([reply, writeMessage(channel, call, body).then(() => reply)]);
    } catch (error) {
      throw this.#reasonFor(error);
    } finally {
      clearTimeout(timer);
      channel.destroy();
    }
  }

  /** What a call that met `error` rejects with. */
  #reasonFor(error: unknown): unknown {
    if (error instanceof ProtocolError) this.#lose(`sent ${error.message}`);
    return this.#ending === undefined ? error : this.#ending.reason;
  }

  #lose(what: string): void {
    if (this.#ending !== undefined) return;
    const lost = new SandboxLost(`The sandbox's supervisor ${what}.`);
    void this.#end(lost).then(() => this.#log.warn({ stderr: this.#machine.stderr.text }, lost.message));
  }

  #end(reason: unknown): Promise<void> {
    this.#ending ??= { reason, stopped: this.#stop() };
    return this.#ending.stopped;
  }

  async #stop(): Promise<void> {
    this.#signal.removeEventListener('abort', this.#onAbort);
    this.#link.close();
    try {
      await this.#machine.stop();
    } catch (error) {
      this.#log.warn({ error: messageOf(error) }, 'The sandbox could not be removed');
    }
  }
}
