import { Refusal } from '../errors.ts';
import type { AgentSettings, ModelSettings } from '../settings.ts';

const ANY_API = ['responses', 'chat', 'messages'] as const;

/** The gateway passes an agent's calls on as they are, so the agent and the provider must speak one API. */
const SPOKEN: Record<AgentSettings['kind'], readonly ModelSettings['api'][]> = {
  builtin: ['responses', 'chat'],
  codex: ['responses'],
  claude: ['messages'],
  opencode: ANY_API,
  acp: ANY_API,
  command: ANY_API,
};

/** Why this kind of agent cannot work with this model, if it cannot. */
export function misfitOf(kind: AgentSettings['kind'], model: ModelSettings): Refusal | null {
  const apis = SPOKEN[kind];
  if (apis.includes(model.api)) return null;
  return new Refusal(
    `The ${kind} agent needs a model with "api: ${apis.join('" or "api: ')}", and ${model.name} has "api: ${model.api}".`,
    'Choose another model for it, or correct api if the provider speaks that too.',
  );
}
