import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  type Tool as ServerTool,
} from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../../core/errors.ts';
import type { AgentSession } from '../../../../core/ports/agent.ts';
import type { McpServer } from '../../../../core/settings.ts';
import { duration } from '../../../../core/text/format.ts';
import { clip, paragraphs } from '../../../../core/text/markdown.ts';
import { type Redact, redactData, redactor } from '../../../../support/redact.ts';
import { unlessAborted } from '../../../sandbox/unless-aborted.ts';
import { type Connection, inSandbox, overHttp } from './connection.ts';

const START_MS = 60_000;
const CALL_MS = 120_000;
/** Keeps the SDK's own timer, which covers only one request of an exchange, from firing first. */
const UNHURRIED = { timeout: 2 * CALL_MS };
const MOST_PAGES = 20;
const CAUSE_LENGTH = 2_000;
const SHORTEST_KEY = 16;

type Ask<Reply> = (client: Client) => Promise<Reply>;

type Caller = Pick<AgentSession, 'sandbox' | 'signal' | 'secret' | 'reachOut' | 'msLeft'>;

/** The server failed, and the run can go on without it. The message is fit for the model. */
export class ServerError extends Error {}

function causeOf(error: unknown): string {
  const detail = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
  const status = error instanceof Error && 'code' in error && Number(error.code) >= 300 ? ` (HTTP ${error.code})` : '';
  return messageOf(error) + detail + status;
}

/** A server's error may quote only a part of its address. Shorter parts are words, which its results may hold too. */
function keysIn(url: string): string[] {
  const { pathname, searchParams } = new URL(url);
  return [...pathname.split('/'), ...searchParams.values()].filter(({ length }) => length >= SHORTEST_KEY);
}

/** One MCP server. It connects when it is first needed, and again after a failure. Nothing that it returns has a key. */
export class Server {
  readonly #session: Caller;
  readonly #settings: McpServer;
  readonly #headers: Record<string, string>;
  readonly #redact: Redact;
  #connection: Connection | null = null;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #closed = new AbortController();

  private constructor(session: Caller, settings: McpServer, headers: Record<string, string>, redact: Redact) {
    this.#session = session;
    this.#settings = settings;
    this.#headers = headers;
    this.#redact = redact;
  }

  static async of(session: Caller, settings: McpServer): Promise<Server> {
    const headers: Record<string, string> = {};
    const keys: string[] = [];
    for (const [name, { prefix, secret }] of Object.entries('url' in settings ? settings.headers : {})) {
      const key = await session.secret(secret);
      headers[name] = prefix + key;
      keys.push(key);
    }
    const url = 'url' in settings && settings.secretUrl && (await session.secret(settings.secretUrl));
    if (url) keys.push(url, ...keysIn(url));
    return new Server(
      session,
      url ? { ...settings, url } : settings,
      headers,
      redactor(() => keys),
    );
  }

  /** It asks with `request`, since `listTools` would compile whatever schemas the server sends. */
  list(): Promise<ServerTool[]> {
    return this.#exchange(START_MS, async (client) => {
      const tools: ServerTool[] = [];
      let cursor: string | undefined;
      for (let page = 0; page < MOST_PAGES && (page === 0 || cursor); page += 1) {
        const reply = await client.request(
          { method: 'tools/list', params: { cursor } },
          ListToolsResultSchema,
          UNHURRIED,
        );
        tools.push(...reply.tools);
        cursor = reply.nextCursor;
      }
      return tools;
    });
  }

  async call(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
    if ('url' in this.#settings) await this.#session.reachOut(new URL(this.#settings.url).host);
    return this.#exchange(CALL_MS, (client) =>
      client.request({ method: 'tools/call', params: { name, arguments: input } }, CallToolResultSchema, UNHURRIED),
    );
  }

  /** Never throws. */
  async close(): Promise<void> {
    this.#closed.abort();
    await this.#queue;
    await this.#disconnect().catch(() => {});
  }

  /** One at a time, so that a failure ends no exchange but its own. */
  #exchange<Reply>(limitMs: number, ask: Ask<Reply>): Promise<Reply> {
    const reply = this.#queue.then(() => this.#attempt(Math.max(1, Math.min(limitMs, this.#session.msLeft())), ask));
    this.#queue = reply.catch(() => {});
    return reply;
  }

  async #attempt<Reply>(timeout: number, ask: Ask<Reply>): Promise<Reply> {
    const timeUp = AbortSignal.timeout(timeout);
    const signal = AbortSignal.any([this.#session.signal, this.#closed.signal, timeUp]);
    const { client, transport, flooded } = await this.#connected(signal);
    const converse = async () => {
      if (!client.transport) await client.connect(transport, UNHURRIED);
      return ask(client);
    };
    try {
      return redactData(await unlessAborted(converse(), AbortSignal.any([signal, flooded])), this.#redact);
    } catch (error) {
      const wasOnlyTurnedDown = error instanceof McpError && client.transport !== undefined;
      const lastWords = wasOnlyTurnedDown ? '' : await this.#disconnect();
      this.#session.signal.throwIfAborted();
      const cause = timeUp.aborted ? `It did not answer within ${duration(timeout)}.` : causeOf(error);
      throw new ServerError(clip(this.#redact(paragraphs(cause, lastWords)), CAUSE_LENGTH));
    }
  }

  /** A server whose process has ended since the last exchange is started again. */
  async #connected(signal: AbortSignal): Promise<Connection> {
    const [settings, session, headers] = [this.#settings, this.#session, this.#headers];
    signal.throwIfAborted();
    if (!this.#connection?.client.transport) await this.#disconnect();
    this.#connection ??=
      'url' in settings ? overHttp(settings.url, headers) : await inSandbox(session.sandbox, settings.command);
    return this.#connection;
  }

  async #disconnect(): Promise<string> {
    const connection = this.#connection;
    this.#connection = null;
    return (await connection?.close()) ?? '';
  }
}
