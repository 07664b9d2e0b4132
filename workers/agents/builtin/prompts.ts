import { readFileSync } from 'node:fs';
import { Liquid, type Template } from 'liquidjs';
import { packageFile } from '../../../support/package-files.ts';

const liquid = new Liquid({ strictVariables: true, trimTagRight: true, greedy: false });
const templates = new Map<string, Template[]>();

/** Returns the way to render `prompts/NAME.md` in this folder of workers/agents/. */
export function promptsIn(folder: string) {
  return (name: string, variables: object = {}): string => {
    const file = packageFile(`workers/agents/${folder}/prompts/${name}.md`);
    const template = templates.get(file) ?? liquid.parse(readFileSync(file, 'utf8'));
    templates.set(file, template);
    return liquid.renderSync(template, variables).trim();
  };
}

export const prompt = promptsIn('builtin');
