import { Refusal } from '../../core/errors.ts';
import type { Agent } from '../../core/ports/agent.ts';
import type { AgentSettings } from '../../core/settings.ts';
import { builtInAgent } from '../../workers/agents/builtin/agent.ts';
import type { Base } from './base.ts';

export async function agentFor({ kind }: AgentSettings, _base: Base): Promise<Agent> {
  if (kind === 'builtin') return builtInAgent;
  throw new Refusal(`This version of Drover cannot run the ${kind} agent.`, 'Set `agent.kind` to builtin.');
}
