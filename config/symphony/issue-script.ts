import { shellWord } from '../../support/terminal.ts';
import type { Flaw } from '../diagnostics.ts';
import { compileTemplate } from '../liquid.ts';
import type { IssueScript } from '../templates.ts';
import { nodesOf } from './shell.ts';

/**
 * A script with Liquid in it. Each value reaches the shell in a variable, so that whatever an issue's title holds, it
 * is never read as a command.
 */
export function compileScript(script: string, sample: object): { flaws: Flaw[]; render: IssueScript } {
  const [single, double, here] = [
    nodesOf(script, 'SingleQuoted'),
    nodesOf(script, 'DoubleQuoted'),
    nodesOf(script, 'HereDocBody'),
  ];
  const source = script.replace(/\{\{.*?\}\}/gs, (written, at: number) => {
    const output = written.replace(/-?\}\}$/, ' | by_variable $&');
    const holds = ({ pos, end }: { pos: number; end: number }) => pos <= at && at < end;
    if (single.some(holds)) return `'"${output}"'`;
    return double.some(holds) || here.some(holds) ? output : `"${output}"`;
  });
  let values: string[] = [];
  const by_variable = (value: unknown) => `\${drover_value_${values.push([value].flat().join(''))}}`;
  const template = compileTemplate(source, sample, { by_variable });
  return {
    flaws: template.flaws,
    render(variables) {
      values = [];
      const body = template.render(variables);
      return [
        ...values.map((value, at) => `drover_value_${at + 1}=${shellWord(value.replaceAll('\0', ''))}`),
        body,
      ].join('\n');
    },
  };
}
