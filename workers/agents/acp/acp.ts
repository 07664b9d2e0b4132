/** Version 1 of the Agent Client Protocol. The agent reads files and runs commands by itself, in the sandbox. */

import { z } from 'zod';
import { paragraphs } from '../../../core/text/markdown.ts';
import { type Adapter, AgentError, type Letter, type Stage } from '../external/adapter.ts';
import { toolsByHttp } from '../external/guidance.ts';
import { type Handlers, JsonRpc, read } from '../external/json-rpc.ts';
import { SERVER_NAME } from '../external/tool-server.ts';
import { ToolCalls, toolCallUpdate } from './tool-calls.ts';

const VERSION = 1;
const LONGEST_WORDS = 100_000;
const ONLY_DURING_A_TURN = { steering: { idleBehavior: 'promptRequired' } };

/** All that sets one ACP agent apart from the others. */
export interface Preset {
  pinned: string | null;
  memory: string;
  /** Writes whatever files the agent needs, and returns its variables. */
  configure(stage: Stage): Promise<Record<string, string>>;
  /** The session's `_meta`. */
  meta?(stage: Stage): object;
  /** The mode in which it asks for permission. */
  mode?: string;
  /** It gets the guidance through `configure` or `meta`, and a second prompt joins the turn in progress. */
  isTailored: boolean;
}

const flag = z.boolean().nullish();
const greeting = z.object({
  protocolVersion: z.number(),
  agentCapabilities: z
    .object({
      loadSession: flag,
      promptCapabilities: z.object({ image: flag }).nullish(),
      mcpCapabilities: z.object({ http: flag }).nullish(),
      sessionCapabilities: z.object({ resume: z.unknown().optional() }).nullish(),
    })
    .prefault({}),
  _meta: z.object({ steering: z.object({ supported: flag }).nullish() }).nullish(),
});
const newSession = z.object({ sessionId: z.string() });
const promptAnswer = z.object({ stopReason: z.string() });
const sessionUpdate = z.object({ update: z.looseObject({ sessionUpdate: z.string() }) });
const chunk = z.object({ content: z.object({ text: z.string().default('') }) });
const permissionRequest = z.object({
  toolCall: toolCallUpdate,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

/** What the agent reports of one turn. */
class Report {
  /** Before the prompt, an agent may replay the conversation so far. */
  isLive = false;
  lastWords = '';
  readonly calls: ToolCalls;
  readonly handlers: Handlers;

  constructor(stage: Stage) {
    this.calls = new ToolCalls(stage);
    this.handlers = {
      heard: (output) => stage.heard(output),
      notifications: { 'session/update': (params) => this.isLive && this.#update(params) },
      requests: { 'session/request_permission': (params) => this.#decide(params) },
    };
  }

  async #update(params: unknown): Promise<void> {
    const { update } = read(sessionUpdate, params);
    const type = update.sessionUpdate;
    if (type === 'agent_message_chunk' && this.lastWords.length < LONGEST_WORDS) {
      this.lastWords += read(chunk, update).content.text;
    }
    if (type === 'tool_call') this.lastWords = '';
    if (type === 'tool_call' || type === 'tool_call_update') await this.calls.update(read(toolCallUpdate, update));
  }

  /** Never "always", since the agent would then stop asking. */
  async #decide(params: unknown) {
    const { toolCall, options } = read(permissionRequest, params);
    const wanted = (await this.calls.permit(toolCall)) ? 'allow_once' : 'reject_once';
    const option = options.find(({ kind }) => kind === wanted);
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }
}

async function greet(rpc: JsonRpc) {
  const hello = { protocolVersion: VERSION, clientCapabilities: {}, clientInfo: { name: 'drover', version: '1' } };
  const { protocolVersion, agentCapabilities, _meta } = await rpc.request('initialize', hello, greeting);
  if (protocolVersion === VERSION) return { ...agentCapabilities, steer: _meta?.steering?.supported };
  throw new AgentError(`speaks version ${protocolVersion} of ACP, and Drover speaks version ${VERSION}`);
}

type Capabilities = Awaited<ReturnType<typeof greet>>;

async function openSession(rpc: JsonRpc, can: Capabilities, settings: object, sessionId: string | null) {
  if (sessionId === null) return (await rpc.request('session/new', settings, newSession)).sessionId;
  const method = can.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
  await rpc.request(method, { ...settings, sessionId }, z.unknown());
  return sessionId;
}

function promptOf({ text, images }: Letter, can: Capabilities) {
  const shown = can.promptCapabilities?.image ? images : [];
  const pictures = shown.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }));
  return [{ type: 'text', text }, ...pictures];
}

export function acpAdapter(preset: Preset): Adapter {
  return {
    memory: preset.memory,
    async open(stage, earlierId) {
      const report = new Report(stage);
      const rpc = new JsonRpc(await stage.start(preset.pinned, await preset.configure(stage)), report.handlers);
      const can = await greet(rpc);
      const server = { type: 'http', name: SERVER_NAME, url: `${stage.tools.url}/mcp`, headers: [] };
      const mcpServers = can.mcpCapabilities?.http ? [server] : [];
      const settings = { cwd: stage.sandbox.workspace, mcpServers, _meta: preset.meta?.(stage) };
      const sessionId = await openSession(rpc, can, settings, earlierId);
      if (preset.mode) await rpc.request('session/set_mode', { sessionId, modeId: preset.mode }, z.unknown());

      const answers: Promise<{ stopReason: string }>[] = [];
      const send = (letter: Letter) => {
        const answer = rpc.request('session/prompt', { sessionId, prompt: promptOf(letter, can) }, promptAnswer);
        answer.catch(() => {});
        answers.push(answer);
      };
      const steerByExtension = (letter: Letter) => {
        const params = { sessionId, prompt: promptOf(letter, can), _meta: ONLY_DURING_A_TURN };
        rpc.request('_session/steering', params, z.unknown()).catch(() => {});
      };
      const isGuided = preset.isTailored || earlierId !== null;
      const guidance = isGuided ? null : paragraphs(stage.guidance, mcpServers.length === 0 && toolsByHttp(stage));

      return {
        sessionId: can.sessionCapabilities?.resume || can.loadSession ? sessionId : null,
        async prompt(letter) {
          report.isLive = true;
          send({ ...letter, text: paragraphs(guidance, letter.text) });
          // The list grows with each letter that joins the turn.
          for (const answer of answers) {
            const { stopReason } = await answer;
            if (stopReason !== 'end_turn') throw new AgentError(`gave up its turn (${stopReason})`);
          }
          return report.lastWords;
        },
        steer: preset.isTailored ? send : can.steer ? steerByExtension : undefined,
        beforeModelCall: () => report.calls.awaitReports(),
      };
    },
  };
}
