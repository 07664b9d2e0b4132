/** All that a workflow lets agents do, in a form that can be kept and compared. */

import { STRICTNESS, THE_REST } from './run/permissions.ts';
import type { Budget, Settings, Verdict } from './settings.ts';

type Rules = Record<string, Verdict>;

export interface Authority {
  /** Each is a phrase, such as `reach example.com`. One more is always more authority. */
  grants: string[];
  rules: Record<'tools' | 'commands' | 'paths', Rules>;
  /** By their keys under `budget`. */
  limits: Record<string, number>;
}

const BUDGET_KEYS: Record<keyof Budget, string> = {
  issueUsd: 'issue_usd',
  dayUsd: 'day_usd',
  issueTokens: 'issue_tokens',
  dayTokens: 'day_tokens',
  runSteps: 'run_steps',
  runMinutes: 'run_minutes',
  rounds: 'rounds',
};

/** The variables whose values are secrets that the sandbox gets. */
export function grantedSecrets({ sandbox }: Settings): { name: string; source: string }[] {
  return Object.entries(sandbox.env).flatMap(([name, value]) =>
    typeof value === 'string' ? [] : { name, source: value.ref },
  );
}

/** `setupHosts` are those that `setup` stands for in `permissions.network`. They change with the base branch. */
export function authorityOf(settings: Settings, setupHosts: readonly string[]): Authority {
  const { permissions, sandbox, repos, models, mcp, agent, agents, budget } = settings;
  const { network, people, tools, commands, paths } = permissions;
  const grants = [
    ...network.flatMap((host) =>
      host === 'setup'
        ? ['reach what setup reaches', ...setupHosts.map((each) => `reach ${each}, as setup does`)]
        : `reach ${host}`,
    ),
    ...sandbox.registries.map(({ url }) => `read the registry ${url}`),
    ...grantedSecrets(settings).map(({ source }) => `hold the secret ${source}`),
    ...Object.entries(mcp).map(([name, server]) => `use the MCP server ${name} at ${addressOf(server)}`),
    ...Object.values(models).map(({ baseUrl }) => `call models at ${baseUrl}`),
    ...[agent, ...Object.values(agents)].flatMap(({ kind }) => (kind === 'builtin' ? [] : `run as the ${kind} agent`)),
    ...repos.map(({ url }) => `push to ${url}`),
    ...(people.length === 0 ? ['any member'] : people).map((person) => `take work from ${person}`),
    ...(permissions.push === 'allow' ? ['push without approval'] : []),
    ...(sandbox.kind === 'host' ? ['run outside any sandbox'] : []),
  ];
  const limits = Object.entries(BUDGET_KEYS).map(([name, key]) => [key, budget[name as keyof Budget]]);
  return { grants: [...new Set(grants)], rules: { tools, commands, paths }, limits: Object.fromEntries(limits) };
}

/** The rest of an address may hold a key. */
function addressOf(server: Settings['mcp'][string]): string {
  return 'url' in server ? new URL(server.url).origin : `the command ${server.command}`;
}

/** Each way in which `now` allows more than `before`. Where patterns may overlap, they are taken to. */
export function widenings(before: Authority, now: Authority): string[] {
  const raised = Object.entries(now.limits).filter(([key, limit]) => limit > (before.limits[key] ?? Infinity));
  return [
    ...now.grants.filter((grant) => !before.grants.includes(grant)).map((grant) => `Agents may now ${grant}.`),
    ...(['tools', 'commands', 'paths'] as const).flatMap((key) => loosened(key, before.rules[key], now.rules[key])),
    ...raised.map(([key, limit]) => `budget.${key} went from ${before.limits[key]} to ${limit}.`),
  ];
}

function loosened(key: keyof Authority['rules'], before: Rules, now: Rules): string[] {
  const forTheRest = (rules: Rules) => (key === 'paths' ? 'allow' : (rules[THE_REST] ?? 'allow'));
  const isLooser = (verdict: Verdict, than: Verdict) => STRICTNESS[verdict] < STRICTNESS[than];
  return Object.keys({ ...before, ...now }).flatMap((pattern) => {
    const [was, is] = [before[pattern], now[pattern]];
    const rule = `permissions.${key} "${pattern}"`;
    if (was && is) return isLooser(is, was) ? `${rule} went from ${was} to ${is}.` : [];
    if (is) return isLooser(is, forTheRest(before)) ? `${rule} is a new exception, set to ${is}.` : [];
    // What a rule used to match now falls to the rule for the rest, or to another that also fits.
    const heirs = [forTheRest(now), ...Object.values(now)];
    return was && heirs.some((heir) => isLooser(heir, was)) ? `${rule} was ${was}, and is gone.` : [];
  });
}
