import { TOOL_NAMES } from '../../core/run/permissions.ts';
import type { Permissions, RepoSettings } from '../../core/settings.ts';
import { suggest } from '../../support/spelling.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';

const GUARDED_PATHS = { '.github/workflows/**': 'ask', 'WORKFLOW.md': 'ask' } as const;
const GUARDED_ON_GITEA = { '.gitea/workflows/**': 'ask', '.forgejo/workflows/**': 'ask' } as const;

export function permissionsSettings(written: Written, repos: RepoSettings[], context: Context): Permissions {
  const { network, tools, commands, paths, push, people } = written.permissions;
  reportUnknownTools(written, context);
  const guarded = { ...GUARDED_PATHS, ...(repos.some(({ forge }) => forge.kind === 'gitea') && GUARDED_ON_GITEA) };
  return { network, tools, commands, paths: { ...guarded, ...paths }, push, people };
}

/** A rule for a misspelt tool would hold nothing back. */
function reportUnknownTools({ permissions, mcp, agent, agents }: Written, { findings }: Context): void {
  const hasOtherAgents = [agent, ...Object.values(agents)].some(({ kind = 'builtin' }) => kind !== 'builtin');
  const prefixes = Object.keys(mcp).map((server) => `mcp__${server}__`);
  for (const pattern of Object.keys(permissions.tools)) {
    const name = pattern.toLowerCase();
    const isKnown = TOOL_NAMES.includes(name) || prefixes.some((prefix) => name.startsWith(prefix.toLowerCase()));
    if (isKnown || name.includes('*')) continue;
    const problem = `Drover has no such tool. ${suggest(name, [...TOOL_NAMES, ...prefixes.map((prefix) => `${prefix}TOOL`)])}`;
    if (hasOtherAgents || name.startsWith('mcp__')) findings.warn(['permissions', 'tools', pattern], problem);
    else findings.error(['permissions', 'tools', pattern], problem);
  }
}
