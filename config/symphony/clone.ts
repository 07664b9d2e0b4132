import type { Command } from 'unbash';
import type { Environment } from '../environment.ts';
import { nodesOf, textsOf, variablesIn } from './shell.ts';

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
const OUTSIDE_THE_WORKSPACE = /^(\/|~|\.\.(\/|$)|\$\{HOME\})/;

const RUNS_ANOTHER = /^(command|env|exec|nice|timeout)$/;
const SETS_ORIGIN = /^git remote set-url origin (\S+)$/;
const CHOOSES_BRANCH =
  /^git (?:(?:checkout|switch|reset) (?:.* )?origin\/(?!HEAD$)|(?:checkout|switch) (?:-q |--quiet )?)(\w[\w./-]*)$/;

/** Of several, the one into the workspace, or else the first into a folder of it. */
export function cloneIn(script: string, env: Environment): Clone | null {
  const variables = new Map([...variablesIn(script, env)].filter(([name]) => !THE_WORKSPACE.test(`\${${name}}`)));
  const commands = nodesOf(script, 'Command');
  const clones = commands.flatMap((command, at) => {
    const clone = cloneBy(command, script, variables);
    const later = commands.slice(at + 1).map((each) => textsOf(each, script, variables));
    return clone ? amended(clone, later) : [];
  });
  return clones.find(({ folder }) => folder === null) ?? clones[0] ?? null;
}

/**
 * Git's next commands may give the clone another origin or another branch. Once some other program has run, a
 * `git checkout` is as likely to name a file.
 */
function amended(clone: Clone, later: (string | null)[][]): Clone {
  const end = later.findIndex(([program, word]) => program !== 'git' && !(program === 'cd' && word === clone.folder));
  const lines = later.slice(0, end < 0 ? undefined : end).map((words) => words.map((word) => word ?? '?').join(' '));
  const firstOf = (form: RegExp) => lines.flatMap((line) => form.exec(line)?.[1] ?? [])[0];
  const [origin, branch] = [firstOf(SETS_ORIGIN), firstOf(CHOOSES_BRANCH)];
  const isNew = lines.some((line) => / -[bBcC] /.test(line) && line.endsWith(` ${branch}`));
  return {
    ...clone,
    url: origin === '?' ? null : (origin ?? clone.url),
    branch: branch === undefined || isNew ? clone.branch : branch,
  };
}

/** Null for any other command, and for a clone that is put outside the workspace, such as a tool's. */
export function cloneBy(command: Command, script: string, variables: Environment): Clone | null {
  const words = textsOf(command, script, variables);
  const start = RUNS_ANOTHER.test(words[0] ?? '') ? words.findIndex((word) => /(^|\/)(git|gh)$/.test(word ?? '')) : 0;
  const [path, ...rest] = words.slice(Math.max(0, start));
  const program = path?.replace(/.*\//, '');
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
  if (OUTSIDE_THE_WORKSPACE.test(folder ?? '')) return null;
  return { url, branch, folder: folder === null || THE_WORKSPACE.test(folder) ? null : folder };
}
