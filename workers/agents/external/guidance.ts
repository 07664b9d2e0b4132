import type { AgentSession } from '../../../core/ports/agent.ts';
import { entriesOf } from '../../../core/run/journal.ts';
import { promptsIn } from '../builtin/prompts.ts';
import { nestedInstructions } from '../builtin/surroundings/instructions.ts';
import { survey } from '../builtin/surroundings/survey.ts';
import type { Stage } from './adapter.ts';

const prompt = promptsIn('external');

/**
 * An agent may keep this for the whole conversation, so it says nothing of one run's purpose. It has the repository's
 * instructions because agents that are kept from the repository's settings do not read those either.
 */
export async function guidanceFor({ spec, repository, sandbox, entries }: AgentSession): Promise<string> {
  const base = entriesOf(entries, 'prepared').at(-1)?.data.baseSha ?? 'HEAD';
  const { paths, instructions, skills } = await survey(sandbox, base);
  return prompt('guidance', {
    ...repository,
    branch: spec.branch,
    checks: spec.repo.checks.map((check) => check.run),
    services: spec.sandbox.services,
    instructions,
    nested: nestedInstructions(paths),
    skills,
  });
}

/** For an agent that cannot be given an MCP server. */
export function toolsByHttp({ tools }: Stage): string {
  return prompt('tools-by-http', { tools: tools.definitions });
}
