import { type Authority, authorityOf, grantedSecrets, widenings } from '../../../core/authority.ts';
import type { AcceptedAudit } from '../../../core/ports/audits.ts';
import type { Spend } from '../../../core/run/budget.ts';
import type { Settings, Verdict } from '../../../core/settings.ts';
import type { StoredRun } from '../stored-runs.ts';
import { Observations, type Refused, ruleName, type Tally } from './observe.ts';

export interface Use {
  name: string;
  uses: number;
}

/** A rule's `verdict` is as written. Anything else that is declared is allowed. */
export interface Access {
  declared: (Use & { verdict: Verdict })[];
  observed: Use[];
}

const SUBJECTS = ['hosts', 'tools', 'commands', 'paths', 'secrets', 'models'] as const;

/** What `drover audit --json` prints, so its fields are public. */
export interface Audit extends Record<(typeof SUBJECTS)[number], Access> {
  runs: number;
  since: string | null;
  /** For each key under `budget` that journals can show: its limit, and the most that came near it. */
  spend: { name: string; limit: number; most: number }[];
  unused: { what: (typeof SUBJECTS)[number]; name: string }[];
  refused: Refused[];
  accepted_at: string | null;
  /** Empty too when no audit has been accepted. */
  widened: string[];
}

/** Sets what the workflow declares against what the kept journals show. */
export async function audit(
  settings: Settings,
  runs: AsyncIterable<StoredRun>,
  accepted: AcceptedAudit | null,
): Promise<{ report: Audit; authority: Authority }> {
  const seen = new Observations(settings.repos);
  for await (const run of runs) seen.add(run);
  const setupHosts = [...new Set(settings.repos.flatMap((repo) => seen.setupHosts.get(repo)?.hosts ?? []))];
  const authority = authorityOf(settings, setupHosts);
  const access = accessOf(settings, setupHosts, seen);
  const report: Audit = {
    runs: seen.runs,
    since: seen.runs > 0 ? new Date(seen.since).toISOString() : null,
    ...access,
    spend: spendOf(settings, seen),
    unused: SUBJECTS.flatMap((what) =>
      access[what].declared.flatMap(({ name, verdict, uses }) =>
        verdict === 'allow' && uses === 0 ? { what, name } : [],
      ),
    ),
    refused: [...seen.refused.values()].sort((a, b) => b.times - a.times),
    accepted_at: accepted && new Date(accepted.at).toISOString(),
    widened: accepted ? widenings(accepted.authority, authority) : [],
  };
  return { report, authority };
}

function usesIn(...tallies: Tally[]): Use[] {
  const names = new Set(tallies.flatMap((tally) => [...tally.keys()]));
  return [...names]
    .map((name) => ({ name, uses: tallies.reduce((sum, tally) => sum + (tally.get(name) ?? 0), 0) }))
    .sort((a, b) => b.uses - a.uses || a.name.localeCompare(b.name));
}

function granted(name: string, uses: readonly Use[], covers: (used: string) => boolean): Access['declared'][number] {
  return { name, verdict: 'allow', uses: uses.reduce((sum, use) => sum + (covers(use.name) ? use.uses : 0), 0) };
}

/** `used` is in the form that would allow it, so it has a port unless that is 80 or 443. */
function allowsHost(entry: string, used: string): boolean {
  const listed = entry.replace(/:(80|443)$/, '');
  return listed.startsWith('*.') ? used.endsWith(listed.slice(1)) : used === listed;
}

function accessOf(settings: Settings, setupHosts: readonly string[], seen: Observations) {
  const { permissions, sandbox, mcp, models } = settings;
  const rules = (key: 'tools' | 'commands' | 'paths') =>
    Object.entries(permissions[key]).map(([name, verdict]) => ({
      name,
      verdict,
      uses: seen.rules.get(ruleName({ key, pattern: name })) ?? 0,
    }));
  const hosts = usesIn(seen.hosts.agent, seen.hosts.checks, seen.hosts.setup);
  // Setup may reach these with no grant, so its own uses do not show that the grant is needed.
  const afterSetup = usesIn(seen.hosts.agent, seen.hosts.checks);
  const tools = usesIn(seen.tools);
  const secrets = grantedSecrets(settings).map(({ name }) => name);
  const variables = usesIn(seen.variables).filter(({ name }) => secrets.includes(name));
  const called = usesIn(seen.models);
  const hostGrants = permissions.network.flatMap((entry) =>
    entry === 'setup'
      ? setupHosts.map((host) => granted(`${host} (setup)`, afterSetup, (used) => used === host))
      : granted(entry, hosts, (used) => allowsHost(entry, used)),
  );
  const registries = sandbox.registries.map(({ url }) =>
    granted(`${url} (registry)`, hosts, (used) => allowsHost(new URL(url).host, used)),
  );
  const servers = Object.keys(mcp).map((name) =>
    granted(`${name} (MCP)`, tools, (used) => used.startsWith(`mcp__${name}__`)),
  );
  const modelNames = new Set(Object.values(models).map(({ name }) => name));
  return {
    hosts: { declared: [...hostGrants, ...registries], observed: hosts },
    tools: { declared: [...rules('tools'), ...servers], observed: tools },
    commands: { declared: rules('commands'), observed: usesIn(seen.programs) },
    paths: { declared: rules('paths'), observed: usesIn(seen.paths) },
    secrets: {
      declared: secrets.map((name) => granted(name, variables, (used) => used === name)),
      observed: variables,
    },
    models: {
      declared: [...modelNames].map((name) => granted(name, called, (used) => used === name)),
      observed: called,
    },
  };
}

function spendOf({ budget }: Settings, { spendByIssue, spendByDay, mostSteps }: Observations): Audit['spend'] {
  const most = (accounts: Map<string, Spend>, unit: keyof Spend) =>
    [...accounts.values()].reduce((highest, spend) => Math.max(highest, spend[unit]), 0);
  return [
    { name: 'issue_usd', limit: budget.issueUsd, most: most(spendByIssue, 'usd') },
    { name: 'day_usd', limit: budget.dayUsd, most: most(spendByDay, 'usd') },
    { name: 'issue_tokens', limit: budget.issueTokens, most: most(spendByIssue, 'tokens') },
    { name: 'day_tokens', limit: budget.dayTokens, most: most(spendByDay, 'tokens') },
    { name: 'run_steps', limit: budget.runSteps, most: mostSteps },
  ];
}
