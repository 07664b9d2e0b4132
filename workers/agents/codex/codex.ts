/** Codex, over its app-server protocol. */

import { z } from 'zod';
import { type Adapter, AgentError, type Letter, type OwnCall, type Stage } from '../external/adapter.ts';
import { type Handlers, JsonRpc, read } from '../external/json-rpc.ts';
import { OpenCalls } from '../external/open-calls.ts';
import { codexConfig, KEY_VARIABLE } from './config.ts';
import { callOf, commandCall, item, resultOf } from './items.ts';

const PINNED = 'exec "$DROVER_NODE" "$DROVER_PROGRAM/node_modules/@openai/codex/bin/codex.js" app-server';

/** Drover's container is the sandbox, and Drover's rules are asked about every command and every patch. */
const AUTHORITY = { sandbox: 'danger-full-access', approvalPolicy: 'untrusted', approvalsReviewer: 'user' };

const identified = z.object({ id: z.string() });
const itemNews = z.object({ threadId: z.string(), item });
const approval = z.object({ itemId: z.string(), command: z.string().nullish() });
const toolCall = z.object({ tool: z.string(), arguments: z.unknown() });
const turnEnd = z.object({
  threadId: z.string(),
  turn: z.object({ status: z.string(), error: z.object({ message: z.string() }).nullish() }),
});

function inputOf({ text, images }: Letter) {
  const urls = images.map(({ mediaType, base64 }) => `data:${mediaType};base64,${base64}`);
  return [{ type: 'text', text }, ...urls.map((url) => ({ type: 'image', url }))];
}

/** What Codex reports of one turn. Its sub-agents have threads of their own, whose calls count and whose words do not. */
class Report {
  threadId = '';
  lastWords = '';
  onEnd: (turn: z.infer<typeof turnEnd>['turn']) => void = () => {};
  readonly #stage: Stage;
  /** A request to approve a patch only names it. */
  readonly #begun = new OpenCalls<OwnCall>();

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  readonly handlers: Handlers = {
    heard: (output) => this.#stage.heard(output),
    notifications: {
      'item/started': (params) => {
        const news = read(itemNews, params).item;
        const call = callOf(news, this.#stage.sandbox.workspace);
        if (call) this.#begun.set(call.id, call);
      },
      'item/completed': async (params) => {
        const { threadId, item: done } = read(itemNews, params);
        if (done.type === 'agentMessage' && threadId === this.threadId) this.lastWords = done.text ?? '';
        this.#begun.delete(done.id);
        const call = callOf(done, this.#stage.sandbox.workspace);
        if (call) await this.#stage.record(call, resultOf(done));
      },
      'turn/completed': (params) => {
        const { threadId, turn } = read(turnEnd, params);
        if (threadId === this.threadId) this.onEnd(turn);
      },
    },
    requests: {
      'item/commandExecution/requestApproval': (params) => this.#decide(params),
      'item/fileChange/requestApproval': (params) => this.#decide(params),
      'item/tool/call': async (params) => {
        const call = read(toolCall, params);
        const { output, isError } = await this.#stage.tools.use(call.tool, JSON.stringify(call.arguments ?? {}));
        return { success: !isError, contentItems: [{ type: 'inputText', text: output }] };
      },
    },
  };

  async #decide(params: unknown) {
    const { itemId, command } = read(approval, params);
    const call = command ? commandCall(itemId, command) : this.#begun.get(itemId);
    return { decision: call && (await this.#stage.permit(call)) ? 'accept' : 'decline' };
  }
}

async function openThread(rpc: JsonRpc, stage: Stage, threadId: string | null): Promise<string> {
  const clientInfo = { name: 'drover', version: '1' };
  await rpc.request('initialize', { clientInfo, capabilities: { experimentalApi: true } }, z.unknown());
  rpc.notify('initialized');
  const { sandbox, model, guidance, tools } = stage;
  const settings = { ...AUTHORITY, cwd: sandbox.workspace, model: model.name, developerInstructions: guidance };
  const dynamicTools = tools.definitions.map(({ parameters, ...tool }) => ({
    type: 'function',
    ...tool,
    inputSchema: parameters,
  }));
  const opened = z.object({ thread: identified });
  const { thread } = await (threadId === null
    ? rpc.request('thread/start', { ...settings, dynamicTools }, opened)
    : rpc.request('thread/resume', { ...settings, threadId, excludeTurns: true }, opened));
  return thread.id;
}

export const codex: Adapter = {
  memory: 'sessions',
  async open(stage, sessionId) {
    await stage.sandbox.writeFile(`${stage.folder}/config.toml`, Buffer.from(codexConfig(stage)));
    const report = new Report(stage);
    const program = await stage.start(PINNED, { CODEX_HOME: stage.folder, [KEY_VARIABLE]: stage.model.key });
    const rpc = new JsonRpc(program, report.handlers);
    const threadId = await openThread(rpc, stage, sessionId);
    report.threadId = threadId;
    let started: Promise<{ turn: { id: string } }> | undefined;

    return {
      sessionId: threadId,
      async prompt(letter) {
        const ended = new Promise<Parameters<Report['onEnd']>[0]>((resolve) => {
          report.onEnd = resolve;
        });
        started = rpc.request('turn/start', { threadId, input: inputOf(letter) }, z.object({ turn: identified }));
        await started;
        const { status, error } = await Promise.race([ended, rpc.broken]);
        if (status !== 'completed') throw new AgentError(`gave up its turn: ${error?.message ?? status}`);
        return report.lastWords;
      },
      steer(letter) {
        const input = inputOf(letter);
        started
          ?.then(({ turn }) => rpc.request('turn/steer', { threadId, expectedTurnId: turn.id, input }, z.unknown()))
          .catch(() => {});
      },
    };
  },
};
