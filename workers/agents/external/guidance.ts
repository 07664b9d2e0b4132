import { readFile } from 'node:fs/promises';
import { Liquid } from 'liquidjs';
import type { AgentSession } from '../../../core/ports/agent.ts';
import { packageFile } from '../../../support/package-files.ts';
import type { Stage } from './adapter.ts';

async function render(name: string, values: object): Promise<string> {
  const template = await readFile(packageFile(`workers/agents/external/prompts/${name}.md`), 'utf8');
  return new Liquid({ strictVariables: true, trimTagRight: true, greedy: false }).parseAndRender(template, values);
}

/** An agent may keep it for the whole conversation, so it says nothing of one run's purpose. */
export function guidanceFor({ spec, repository }: AgentSession): Promise<string> {
  return render('guidance', { ...repository, branch: spec.branch, checks: spec.repo.checks.map((check) => check.run) });
}

/** For an agent that cannot be given an MCP server. */
export function toolsByHttp({ tools }: Stage): Promise<string> {
  return render('tools-by-http', { tools: tools.definitions });
}
