import { builtInAgent } from '../../../workers/agents/builtin/agent.ts';
import { workingTools } from '../../../workers/agents/tools/sets.ts';
import { Toolbox } from '../../../workers/agents/tools/toolbox.ts';
import { openSandbox } from '../sandbox/harness.ts';

/** A session on a real sandbox whose journal is a list. `replies` are as for the scripted model, or functions. */
export async function openSession({ purpose = 'work', msLeft = 60_000 } = {}) {
  const entries = [];
  const inbox = [];
  const requests = [];
  const replies = [];
  const record = (type, data) => void entries.push({ type, data, seq: entries.length + 1, at: 0 });
  const toCall = ({ name, arguments: input }, index) => ({
    id: `call-${entries.length}-${index}`,
    name,
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  });

  const session = {
    spec: {
      purpose,
      agent: { model: 'default' },
      models: { default: { name: 'scripted' } },
      branch: 'work',
      mcp: {},
      sandbox: { env: {}, services: [] },
      permissions: { network: [], tools: {}, commands: {}, paths: {} },
      repo: { setup: null, checks: [] },
    },
    repository: { base: 'main', subjects: [], pullRequestTemplate: null },
    sandbox: await openSandbox('host'),
    entries,
    runEntries: entries,
    msLeft: () => msLeft,
    hasNotes: async () => inbox.length > 0,
    async takeNotes() {
      for (const text of inbox.splice(0)) record('note', { from: 'person', text });
    },
    permit: async () => ({ kind: 'allowed' }),
    kept: async () => null,
    keep: async () => {},
    remind: async (text) => record('aside', { text }),
    record: async ({ type, data }) => record(type, data),
    async callModel({ promptFor }) {
      requests.push(await promptFor({ name: 'scripted', contextWindow: null }, { used: 'default' }));
      const reply = replies.shift();
      const { text = '', calls = [], truncated = false } = typeof reply === 'function' ? reply() : reply;
      const message = { role: 'assistant', text, toolCalls: calls.map(toCall) };
      record('model_call', { message, truncated, usage: { inputTokens: 0 } });
      return null;
    },
    async callTool({ id, name }, _readOnly, use) {
      record('tool_call', { ...(await use()), callId: id, name });
      return null;
    },
  };

  return {
    session,
    sandbox: session.sandbox,
    inbox,
    requests,
    work(...script) {
      replies.push(...script);
      return builtInAgent.work(session);
    },
    async use(name, input) {
      await new Toolbox(session, workingTools('scripted', session.spec)).use(toCall({ name, arguments: input }, 0));
      const { output, isError } = entries.at(-1).data;
      return { output, isError };
    },
  };
}
