import { readFileSync } from 'node:fs';
import { Liquid, type Template } from 'liquidjs';
import { packageFile } from '../../../support/package-files.ts';

const liquid = new Liquid({ strictVariables: true, trimTagRight: true, greedy: false });
const templates = new Map<string, Template[]>();

/** Renders `prompts/NAME.md`. */
export function prompt(name: string, variables: object = {}): string {
  const template =
    templates.get(name) ?? liquid.parse(readFileSync(packageFile(`workers/agents/builtin/prompts/${name}.md`), 'utf8'));
  templates.set(name, template);
  return liquid.renderSync(template, variables).trim();
}
