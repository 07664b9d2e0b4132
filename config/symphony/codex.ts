import type { Environment } from '../environment.ts';
import { isMap } from '../fields.ts';
import { blockIn, type Draft, take, textOf } from './draft.ts';
import { nodesOf, textsOf, variablesIn } from './shell.ts';

const MODEL_OPTION =
  /(?<!python[\d.]*)\s(?:(?:--model|-m)[ =]+|(?:--config|-c)[ =]+['"]?model\s*=\s*)[\\'"]*([\w./:-]+)/;

const OWN_RULES = "Drover's container is the sandbox, and `permissions` holds its rules.";
const OWN_LIMITS = 'A run is limited by budget.run_minutes, and a silent model by its timeout_ms.';

const REASONS: Record<string, string> = {
  approval_policy: OWN_RULES,
  thread_sandbox: OWN_RULES,
  turn_sandbox_policy: `${OWN_RULES} The agent reaches only the hosts in permissions.network.`,
  turn_timeout_ms: OWN_LIMITS,
  read_timeout_ms: OWN_LIMITS,
  stall_timeout_ms: OWN_LIMITS,
};

/** Makes Codex the agent. The model that the file names for it comes back as the default of `DROVER_MODEL`. */
export function translateCodex({ data, env, findings }: Draft): Environment {
  const agent = blockIn(data, 'agent');
  // Symphony passes over these two, and its forks give them other meanings than Drover does.
  if (agent.kind == null && take(agent, 'command') !== undefined)
    findings.warn(['agent', 'command'], 'This is ignored, and the agent is Codex. For another, set agent.kind too.');
  if (!isMap(data.models) && take(agent, 'model') !== undefined)
    findings.warn(['agent', 'model'], 'This is ignored. To choose the model, add "models: { default: NAME }".');
  agent.kind ??= 'codex';
  const codex = take(data, 'codex');
  const { command, model: named, ...others } = isMap(codex) ? codex : {};
  for (const key of Object.keys(others))
    findings.advise(['codex', key], `This is ignored. ${REASONS[key] ?? ''}`.trim());

  const isModelChosen =
    env.has('DROVER_MODEL') || (isMap(data.models) && 'default' in data.models) || agent.kind !== 'codex';
  const model = isModelChosen ? undefined : (textOf(named, env) ?? modelIn(textOf(command, env) ?? '', env));
  if (command != null) {
    const fate =
      model === undefined || named != null ? 'This is ignored' : `Only the model, ${model}, is taken from this`;
    const runs =
      'Drover runs its own copy of the agent in the sandbox, and pays with an API key and not a ChatGPT login.';
    findings.advise(['codex', 'command'], `${fate}. ${runs}`);
  }
  if (named != null && model === undefined) findings.advise(['codex', 'model'], 'This is ignored.');
  return model === undefined ? env : new Map([...env, ['DROVER_MODEL', model]]);
}

/** The script may run other programs before Codex, with a `-m` of their own. */
function modelIn(script: string, env: Environment): string | undefined {
  const variables = variablesIn(script, env);
  return nodesOf(script, 'Command')
    .filter(({ pos, end }) => /codex|app-server/i.test(script.slice(pos, end)))
    .flatMap((command) => MODEL_OPTION.exec(textsOf(command, script, variables).join(' '))?.[1] ?? [])[0];
}
