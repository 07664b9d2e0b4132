import { readFile } from 'node:fs/promises';
import { Liquid } from 'liquidjs';
import type { AgentSession } from '../../../core/ports/agent.ts';
import { packageFile } from '../../../support/package-files.ts';

/** It is the same for every call of a run, so that providers can cache it. */
export async function systemPrompt({ spec, repository }: AgentSession): Promise<string> {
  const template = await readFile(packageFile('workers/agents/builtin/prompts/system.md'), 'utf8');
  return new Liquid({ strictVariables: true, trimTagRight: true, greedy: false }).parseAndRender(template, {
    ...repository,
    branch: spec.branch,
    setup: spec.repo.setup,
    checks: spec.repo.checks.map((check) => check.run),
    planning: spec.purpose === 'plan',
  });
}
