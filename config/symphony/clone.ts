import type { Command } from 'unbash';
import type { Environment } from '../environment.ts';
import { nodesOf, textOfWord, variablesIn, wordsOf } from './shell.ts';

/** The command by which a hook gets the repository. */
export interface Clone {
  /** With `${NAME}` for each variable that is not set. Null if only running the hook would tell. */
  url: string | null;
  branch: string | null;
  /** Null for the workspace itself. */
  folder: string | null;
}

const TAKES_A_VALUE =
  /^(-[bcjou]|--(branch|bundle-uri|config|depth|filter|jobs|origin|reference(-if-able)?|separate-git-dir|server-option|shallow-(since|exclude)|template|upload-pack))$/;
const THE_WORKSPACE = /^(\.\/?|\$\{\w*(PWD|WORKSPACE)\w*\}\/?)$/i;

/** Of several, the one into the workspace, or else the first. */
export function cloneIn(script: string, env: Environment): Clone | null {
  const variables = new Map([...variablesIn(script, env)].filter(([name]) => !THE_WORKSPACE.test(`\${${name}}`)));
  const clones = nodesOf(script, 'Command').flatMap((command) => cloneBy(command, script, variables) ?? []);
  return clones.find(({ folder }) => folder === null) ?? clones[0] ?? null;
}

export function cloneBy(command: Command, script: string, variables: Environment): Clone | null {
  const words = wordsOf(command).map((word) => textOfWord(script, word, variables));
  const [program, ...rest] = words;
  const operands: (string | null)[] = [];
  let branch: string | null = null;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [option = '', attached] = word?.split(/=(.*)/s) ?? [];
    if (!option.startsWith('-')) operands.push(word);
    const value = attached ?? (TAKES_A_VALUE.test(option) ? rest.shift() : null);
    if ((option === '-b' || option === '--branch') && !value?.includes('${')) branch = value || null;
  }
  const after = (...verbs: string[]) =>
    verbs.every((verb, at) => [program, ...operands][at] === verb) ? operands.slice(verbs.length - 1) : null;

  const [origin] = after('git', 'remote', 'add', 'origin') ?? [];
  if (origin !== undefined) return { url: origin, branch, folder: null };
  const [source, target] = after('git', 'clone') ?? after('gh', 'repo', 'clone') ?? [];
  if (source === undefined) return null;
  const url = program === 'gh' && source && !source.includes(':') ? `https://github.com/${source}` : source;
  const folder = target === undefined ? (/([^/:]+?)(\.git)?\/?$/.exec(url ?? '')?.[1] ?? '') : target;
  return { url, branch, folder: folder === null || THE_WORKSPACE.test(folder) ? null : folder };
}
