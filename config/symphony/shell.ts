/** Reads a hook, and never runs any of it. */

import type { Command, SyntaxNode, Word, WordPart } from 'unbash';
import { syntaxOf } from '../../core/text/shell-syntax.ts';
import type { Environment } from '../environment.ts';

const LIQUID = /\{\{.*?\}\}|\{%.*?%\}/gs;

/** Liquid becomes one plain word of the same length, so that the shell's parser can read around it. */
function maskLiquid(script: string): string {
  return script.replace(LIQUID, (liquid) => '_'.repeat(liquid.length));
}

/** Those of one type, wherever they stand, in the order of the text. */
export function nodesOf<Type extends SyntaxNode['type']>(script: string, type: Type) {
  const nodes = syntaxOf(maskLiquid(script)).filter(
    (node): node is Extract<SyntaxNode, { type: Type }> => node.type === type,
  );
  return [...new Map(nodes.map((node) => [node.pos, node])).values()].sort((a, b) => a.pos - b.pos);
}

export function wordsOf({ name, suffix }: Command): Word[] {
  return [...(name ? [name] : []), ...suffix.filter((item) => item.type === 'Word')];
}

/** What each word of a command stands for, as `textOfWord` has it. */
export function textsOf(command: Command, script: string, variables: Environment): (string | null)[] {
  return wordsOf(command).map((word) => textOfWord(script, word, variables));
}

/** The variables that the script sets, where their values are plain, on top of those given. */
export function variablesIn(script: string, env: Environment): Environment {
  const variables = new Map(env);
  for (const { name, value } of nodesOf(script, 'Assignment')) {
    const text = value.type === 'Word' ? textOfWord(script, value, variables) : null;
    if (text === null) variables.delete(name);
    else variables.set(name, text);
  }
  return variables;
}

/** What a word stands for, with `${NAME}` for each variable that is not set. Null if only running it would tell. */
function textOfWord(script: string, word: Word, variables: Environment): string | null {
  if (script.slice(word.pos, word.end) !== word.text) return null;
  const textOfPart = (part: WordPart): string | null => {
    if (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'Glob') return part.value;
    if (part.type === 'DoubleQuoted') return joined(part.parts);
    if (part.type === 'SimpleExpansion') return variables.get(part.text.slice(1)) ?? `\${${part.text.slice(1)}}`;
    if (part.type !== 'ParameterExpansion') return null;
    const { parameter, operation } = part;
    if (operation && (operation.type !== 'Default' || operation.operator.endsWith('+'))) return null;
    const hasDefault = operation && !operation.operator.endsWith('?');
    return (
      variables.get(parameter) ?? (hasDefault ? textOfWord(script, operation.operand, variables) : `\${${parameter}}`)
    );
  };
  const joined = (parts: readonly WordPart[]) => {
    const texts = parts.map(textOfPart);
    return texts.includes(null) ? null : texts.join('');
  };
  return word.parts ? joined(word.parts) : word.value;
}

/** Those that it reads from its environment. */
export function variablesReadBy(script: string): string[] {
  const names = [
    ...nodesOf(script, 'SimpleExpansion').map(({ text }) => text.slice(1)),
    ...nodesOf(script, 'ParameterExpansion').map(({ parameter }) => parameter),
  ];
  const set = nodesOf(script, 'Assignment').map(({ name }) => name);
  return [...new Set(names)].filter((name) => /^[A-Z][A-Z\d_]*$/.test(name) && !set.includes(name));
}
