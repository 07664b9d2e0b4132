import type { Agent } from '../../core/ports/agent.ts';
import type { AgentSettings, ModelSettings } from '../../core/settings.ts';
import { builtInAgent } from '../../workers/agents/builtin/agent.ts';
import { pinnedProgram } from '../../workers/agents/external/install.ts';
import type { Ground } from './base.ts';

const ADAPTERS = {
  codex: async () => (await import('../../workers/agents/codex/codex.ts')).codex,
  claude: async () => (await import('../../workers/agents/acp/claude.ts')).claude,
  opencode: async () => (await import('../../workers/agents/acp/opencode.ts')).opencode,
  acp: async () => (await import('../../workers/agents/acp/any-agent.ts')).anyAcpAgent,
  command: async () => (await import('../../workers/agents/command/command.ts')).command,
};

export async function agentFor({ kind, command }: AgentSettings, { env, secrets, clock }: Ground): Promise<Agent> {
  if (kind === 'builtin') return builtInAgent;
  const { externalAgent } = await import('../../workers/agents/external/agent.ts');
  const { openProvider } = await import('../../adapters/models/provider.ts');
  const provider = (model: ModelSettings) => openProvider(model, model.apiKey && secrets.require(model.apiKey));
  const program = command === null && kind !== 'acp' && kind !== 'command' ? pinnedProgram(kind, env) : undefined;
  return externalAgent({ adapter: await ADAPTERS[kind](), program, provider, clock });
}
