import type { Readable } from 'node:stream';
import { z } from 'zod';
import { parseJson } from '../../../core/json.ts';
import type { SandboxProcess } from '../../../core/ports/sandbox.ts';
import { AgentError, ProgramEnded } from './adapter.ts';
import { OpenCalls } from './open-calls.ts';

const MIB = 2 ** 20;
const LONGEST_LINE = 16 * MIB;
const MOST_UNREAD = 128 * MIB;
const NO_SUCH_METHOD = { code: -32601, message: 'Drover does not offer this.' };

const message = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string(), data: z.unknown().optional() }).optional(),
});

type Message = z.infer<typeof message>;

export interface Handlers {
  /** The next message waits for each of these, so steps are recorded in order. Other methods are ignored. */
  notifications: Record<string, (params: unknown) => unknown>;
  requests: Record<string, (params: unknown) => Promise<unknown>>;
  /** For every line, with its text if it is not a message. */
  heard(output?: string): void;
}

/** Reads what an agent sent, or says what is wrong with it. */
export function read<Shape>(schema: z.ZodType<Shape>, value: unknown): Shape {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new AgentError(`sent a message that its protocol does not allow: ${z.prettifyError(parsed.error)}`);
}

/** Only a line feed ends a line: JSON may hold the other characters that `readline` would split on. */
async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let line = '';
  for await (const chunk of stream.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
    for (const [index, piece] of (chunk as string).split('\n').entries()) {
      if (index > 0) yield line;
      line = index > 0 ? piece : line + piece;
      if (line.length > LONGEST_LINE) throw new AgentError(`sent a line of more than ${LONGEST_LINE / MIB} MiB`);
    }
  }
}

/** JSON-RPC with a program that is not trusted, one message to a line. */
export class JsonRpc {
  /** Rejects when the program ends or misbehaves, as every request then does. */
  readonly broken: Promise<never>;
  readonly #program: SandboxProcess;
  readonly #handlers: Handlers;
  readonly #awaited = new Map<unknown, (reply: Message) => void>();
  readonly #unanswered = new OpenCalls<object>();
  #break: (error: unknown) => void = () => {};
  #nextId = 1;

  constructor(program: SandboxProcess, handlers: Handlers) {
    this.#program = program;
    this.#handlers = handlers;
    this.broken = new Promise((_, reject) => {
      this.#break = reject;
    });
    this.broken.catch(() => {});
    this.#listen().catch(this.#break);
  }

  async request<Result>(method: string, params: object, result: z.ZodType<Result>): Promise<Result> {
    const id = this.#nextId++;
    const replied = new Promise<Message>((resolve) => this.#awaited.set(id, resolve));
    this.#send({ id, method, params });
    const reply = await Promise.race([replied, this.broken]);
    this.#awaited.delete(id);
    if (!reply.error) return read(result, reply.result);
    const detail = reply.error.data ? ` ${JSON.stringify(reply.error.data)}` : '';
    throw new AgentError(`refused ${method}: ${reply.error.message}${detail}`);
  }

  notify(method: string): void {
    this.#send({ method });
  }

  async #listen(): Promise<never> {
    const { notifications, heard } = this.#handlers;
    for await (const line of linesOf(this.#program.stdout)) {
      const received = message.safeParse(parseJson(line)).data;
      heard(received ? undefined : `${line}\n`);
      if (!received) continue;
      const { id, method, params } = received;
      if (method === undefined) this.#awaited.get(id)?.(received);
      else if (id !== undefined && id !== null) this.#answer(id, method, params).catch(this.#break);
      else if (Object.hasOwn(notifications, method)) await notifications[method]?.(params);
    }
    throw new ProgramEnded();
  }

  async #answer(id: string | number, method: string, params: unknown): Promise<void> {
    const { requests } = this.#handlers;
    if (!Object.hasOwn(requests, method)) return this.#send({ id, error: NO_SUCH_METHOD });
    const request = { id, params };
    this.#unanswered.set(request, request);
    this.#send({ id, result: await requests[method]?.(params) });
    this.#unanswered.delete(request);
  }

  #send(fields: object): void {
    const { stdin } = this.#program;
    if (stdin.writableLength > MOST_UNREAD) this.#break(new AgentError('stopped reading its input'));
    else if (!stdin.writableEnded) stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...fields })}\n`);
  }
}
