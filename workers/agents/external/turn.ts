import { randomUUID } from 'node:crypto';
import type { AgentSession, Halt } from '../../../core/ports/agent.ts';
import type { Clock } from '../../../core/ports/clock.ts';
import type { ProcessExit, RequestHandler } from '../../../core/ports/sandbox.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import { modelOf } from '../../../core/run/spec.ts';
import { pause } from '../../../support/backoff.ts';
import type { ModelProxyOptions } from '../../gateway/models/model-proxy.ts';
import type { Tool } from '../tools/tool.ts';
import type { Adapter, Dialogue, OwnCall, Stage } from './adapter.ts';
import { DroverTools, TURN_IS_OVER } from './drover-tools.ts';
import { Ending } from './ending.ts';
import { Mail } from './mail.ts';
import type { Memory } from './memory.ts';
import { ModelCalls } from './model-calls.ts';
import { OwnCalls } from './own-calls.ts';
import { Program } from './program.ts';
import { toolServer } from './tool-server.ts';
import { Watchdog } from './watchdog.ts';

const TICK_MS = 250;
/** How long the program may go on after `ask` or `finish`, unless it turns to the model first. */
const LINGER_MS = 10_000;
const PLACEHOLDER_KEY = 'drover-adds-the-key';

/** Why the program was stopped. */
export type End =
  | { kind: 'concluded' }
  | { kind: 'said'; words: string }
  | { kind: 'halted'; halt: Halt }
  | { kind: 'stalled' | 'out_of_time' }
  | { kind: 'broke'; error: unknown };

export interface TurnParts {
  session: AgentSession;
  adapter: Adapter;
  memory: Memory;
  tools: readonly Tool[];
  guidance: string;
  provider: ModelProxyOptions['provider'];
  clock: Clock;
}

/** One life of the agent's program, from its prompt until it has been stopped. */
export class Turn {
  readonly mail: Mail;
  readonly tools: DroverTools;
  readonly model: ModelCalls;
  readonly ownCalls: OwnCalls;
  readonly program: Program;
  readonly watchdog: Watchdog;
  readonly #parts: TurnParts;
  readonly #ending = new Ending<End>();
  #dialogue: Dialogue | null = null;
  #recording: Promise<void> = Promise.resolve();

  constructor(parts: TurnParts) {
    const { session, memory, tools, provider, clock } = parts;
    this.#parts = parts;
    this.mail = new Mail(session, memory.folder, memory.entries);
    this.tools = new DroverTools(session, tools, () => this.mail.unread());
    this.ownCalls = new OwnCalls(session, clock);
    this.program = new Program(session.sandbox, session.spec.agent);
    this.watchdog = new Watchdog(session, clock);
    this.model = new ModelCalls(session, {
      provider,
      onReply: () => memory.replied(),
      onEnd: (end) => ('halt' in end ? this.#haltIf(end.halt) : this.#ending.fail(end.error)),
    });
  }

  /** Throws what the session throws. Either way, the program has gone and nothing more will be recorded. */
  async take(): Promise<{ end: End; exit: ProcessExit | null }> {
    const ending = this.#ending;
    const stopWatching = this.#parts.session.watchConnections();
    this.#converse().then(
      (words) => ending.reach({ kind: 'said', words }),
      (error) => ending.reach({ kind: 'broke', error }),
    );
    void ending.track(() => this.#watch());
    await ending.reached.catch(() => {});
    const exit = await this.program.stop().catch((error) => ending.fail(error));
    await this.model.close();
    stopWatching();
    await ending.close();
    return { end: await ending.reached, exit: exit ?? null };
  }

  async #converse(): Promise<string> {
    const { adapter, memory } = this.#parts;
    const dialogue = await adapter.open(this.#stage(), memory.sessionId);
    memory.sessionId = dialogue.sessionId;
    const words = dialogue.prompt(await this.mail.opening());
    this.#dialogue = dialogue;
    return words;
  }

  #stage(): Stage {
    const { session, memory, guidance } = this.#parts;
    const { sandbox } = session;
    const { name, api, contextWindow } = modelOf(session.spec);
    // On the host kind, others on the machine can reach the port.
    const serve = (handler: RequestHandler) => sandbox.serve(`/${randomUUID()}`, handler);
    const refusal = () => new Response(TURN_IS_OVER.output, { status: 400 });
    const modelUrl = serve((request) => this.#ending.answer(() => this.#callModel(request), refusal()));
    const tools = {
      definitions: this.tools.definitions,
      use: (name: string, json: string) => this.#ending.answer(() => this.#useTool(name, json), TURN_IS_OVER),
    };
    return {
      sandbox,
      folder: memory.folder,
      guidance,
      model: { name, api, contextWindow, url: `${modelUrl}/v1`, key: PLACEHOLDER_KEY },
      tools: { ...tools, url: serve(toolServer(tools)) },
      start: (pinned, env) => this.program.start(pinned, env),
      heard: (output = '') => {
        this.watchdog.heard();
        this.program.printed(output);
      },
      permit: (call) => this.#ending.answer(() => this.#permit(call), false),
      record: (call, result) => {
        this.#recording = this.#ending.track(() => this.#record(call, result));
        return this.#recording;
      },
    };
  }

  /** An agent that turns to the model is between steps, so this is when its files and its memory agree. */
  async #callModel(request: Request): Promise<Response | undefined> {
    if (this.tools.conclusion) return this.#ending.reach({ kind: 'concluded' });
    const body = await request.text();
    this.mail.noticeIn(body);
    if (body) await this.#dialogue?.beforeModelCall?.();
    await this.#recording;
    if (this.#ending.isOver) return;
    await this.#parts.memory.calling(this.mail.known);
    const response = this.#ending.isOver ? undefined : await this.model.pass(request, body);
    return this.#ending.isOver ? undefined : response;
  }

  async #useTool(name: string, json: string): Promise<ToolResult | undefined> {
    const result = await this.tools.use(name, json);
    return 'kind' in result ? this.#haltIf(result) : result;
  }

  async #permit(call: OwnCall): Promise<boolean | undefined> {
    const verdict = (await this.#parts.session.haltBeforeStep()) ?? (await this.ownCalls.permit(call));
    if (typeof verdict !== 'boolean') return this.#haltIf(verdict);
    // The reason for a refusal is sent ahead of it, so that the model does not have to guess.
    await this.#steer();
    return verdict;
  }

  async #record(call: OwnCall, result: ToolResult): Promise<void> {
    await this.ownCalls.record(call, result, this.watchdog.msUncounted());
    if (!this.#ending.isOver) this.#haltIf(await this.ownCalls.halt());
  }

  async #watch(): Promise<void> {
    const ending = this.#ending;
    for (let lingeredMs = 0; !ending.isOver; await pause(TICK_MS, ending.signal)) {
      if (this.tools.conclusion) lingeredMs += TICK_MS;
      const alarm = lingeredMs > LINGER_MS ? 'concluded' : this.watchdog.alarm(this.model.isBusy);
      if (alarm) return ending.reach({ kind: alarm });
      await this.#steer();
    }
  }

  /** Messages for an agent that cannot be steered stay in the inbox. */
  async #steer(): Promise<void> {
    const steer = this.tools.conclusion ? undefined : this.#dialogue?.steer;
    const letter = steer && (await this.mail.unsent());
    if (letter) steer(letter);
  }

  #haltIf(halt: Halt | null): undefined {
    if (halt) this.#ending.reach({ kind: 'halted', halt });
  }
}
