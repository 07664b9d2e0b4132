import type { AgentSession } from '../../../core/ports/agent.ts';
import { entriesOf } from '../../../core/run/journal.ts';
import { THE_REST } from '../../../core/run/permissions.ts';
import type { Permissions, Verdict } from '../../../core/settings.ts';
import { oncePerRun } from '../tools/once-per-run.ts';
import { prompt } from './prompts.ts';
import { nestedInstructions } from './surroundings/instructions.ts';
import { repositoryMap } from './surroundings/repository-map.ts';
import { survey } from './surroundings/survey.ts';

const RULED = { commands: 'Commands', tools: 'Tools', paths: 'Changes to paths' } as const;
const VERDICTS: Record<Verdict, string> = { allow: 'allowed', ask: 'must wait for approval', deny: 'forbidden' };

function rulesOf(permissions: Permissions): string[] {
  return (['commands', 'tools', 'paths'] as const).flatMap((key) =>
    Object.entries(VERDICTS).flatMap(([verdict, meaning]) => {
      const patterns = Object.keys(permissions[key]).filter((pattern) => permissions[key][pattern] === verdict);
      const named = patterns.map((pattern) =>
        pattern === THE_REST && key !== 'paths' ? 'all others' : `\`${pattern}\``,
      );
      return named.length > 0 ? `${RULED[key]}, ${meaning}: ${named.join(', ')}` : [];
    }),
  );
}

async function render({ spec, repository, sandbox, entries }: AgentSession): Promise<string> {
  const { baseSha = 'HEAD', hosts = [] } = entriesOf(entries, 'prepared').at(-1)?.data ?? {};
  const { paths, ...found } = await survey(sandbox, baseSha);
  return prompt('system', {
    ...repository,
    ...found,
    map: repositoryMap(paths),
    nested: nestedInstructions(paths),
    branch: spec.branch,
    setup: spec.repo.setup,
    checks: spec.repo.checks.map((check) => check.run),
    planning: spec.purpose === 'plan',
    services: spec.sandbox.services,
    variables: Object.keys(spec.sandbox.env),
    hosts: [...new Set(spec.permissions.network.flatMap((host) => (host === 'setup' ? hosts : host)))].sort(),
    rules: rulesOf(spec.permissions),
  });
}

/** It is the same for every call of a run, even after a crash, so that providers can cache it. */
export function systemPrompt(session: AgentSession): Promise<string> {
  return oncePerRun(session, 'system-prompt', () => render(session));
}
