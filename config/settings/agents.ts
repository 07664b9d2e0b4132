import { misfitOf } from '../../core/run/agents.ts';
import type { AgentSettings, Settings } from '../../core/settings.ts';
import type { Findings } from '../findings.ts';
import type { KeyPath } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';
import type { Models } from './models.ts';

function tellOfLimits(kind: AgentSettings['kind'], { permissions }: Written, path: KeyPath, findings: Findings): void {
  const verdicts = [...Object.values(permissions.tools), ...Object.values(permissions.commands)];
  const isRestricted = verdicts.some((verdict) => verdict !== 'allow');
  const rules = 'permissions.tools and permissions.commands';
  if (kind === 'command' && isRestricted) {
    findings.warn(path, `A command agent never asks for permission, so ${rules} do not bind what it does by itself.`);
  } else if (kind === 'command') {
    findings.advise(
      path,
      'A command agent never asks for permission, gets comments only as it finishes, and resumes from a summary.',
    );
  } else if (kind === 'acp' && isRestricted) {
    findings.advise(path, `${rules} bind only the calls that this agent asks about. Have it ask about all of them.`);
  }
}

export function agentsSettings(
  written: Written,
  { models, modelKey }: Models,
  { findings }: Context,
): Pick<Settings, 'agent' | 'agents'> {
  const usualModel = modelKey(written.agent.model ?? 'default', ['agent', 'model']);
  const settingsOf = ({ kind = 'builtin', command, model }: Written['agents'][string], path: KeyPath) => {
    const agent: AgentSettings = {
      kind,
      command: command ?? null,
      model: model === undefined || path.length === 1 ? usualModel : modelKey(model, [...path, 'model']),
      selfCheck: written.agent.self_check,
    };
    if (findings.isInDoubt([...path, 'kind'])) return agent;
    if (command === undefined && (kind === 'acp' || kind === 'command')) {
      findings.missing([...path, 'command'], 'Give the shell command that starts this agent in the sandbox.');
    } else if (command !== undefined && kind === 'builtin') {
      findings.error([...path, 'command'], 'The built-in agent has no command. Remove this, or set kind.');
    }
    tellOfLimits(kind, written, [...path, 'kind'], findings);
    const chosen = models[agent.model];
    const misfit = chosen && !findings.isInDoubt(['models', agent.model, 'api']) && misfitOf(kind, chosen);
    if (misfit) findings.error([...path, model === undefined ? 'kind' : 'model'], `${misfit.message} ${misfit.fix}`);
    return agent;
  };
  const named = Object.entries(written.agents).map(([name, agent]) => [name, settingsOf(agent, ['agents', name])]);
  return { agent: settingsOf(written.agent, ['agent']), agents: Object.fromEntries(named) };
}
