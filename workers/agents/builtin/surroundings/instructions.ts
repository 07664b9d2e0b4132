/** What a repository's maintainers have written for agents. */

import { posix } from 'node:path';

/** In order of preference. */
export const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];

const BUDGET = 32_000;
const MOST_IMPORTS = 10;
const MOST_NESTED = 30;

export interface Document {
  path: string;
  text: string;
}

/** `@docs/style.md` brings in that file, as it does for Claude Code. In code it is only text. */
export function importsOf({ path, text }: Document): string[] {
  const prose = text.replace(/```.*?```|`[^`\n]*`/gs, '');
  const named = [...prose.matchAll(/(?<!\S)@([\w./-]*\w)/g)].map(([, name = '']) => posix.normalize(name));
  return [...new Set(named)].filter((name) => name !== path && !/^(\.\.|\/)/.test(name)).slice(0, MOST_IMPORTS);
}

export function withinBudget(documents: readonly Document[]): Document[] {
  let room = BUDGET;
  return documents.map(({ path, text }) => {
    const kept = text.length <= room ? text : text.slice(0, text.lastIndexOf('\n', room - 1) + 1);
    room = Math.max(0, room - kept.length);
    const rest = kept === text ? '' : `[There is more: \`read\` it from offset ${kept.split('\n').length}.]`;
    return { path, text: (kept + rest).trim() };
  });
}

/** One for each folder, and those nearest the top first. */
export function nestedInstructions(paths: readonly string[]): string[] {
  const byFolder = new Map<string, string>();
  for (const name of INSTRUCTION_FILES.toReversed()) {
    for (const path of paths) if (path.endsWith(`/${name}`)) byFolder.set(posix.dirname(path), path);
  }
  const depth = (path: string) => path.split('/').length;
  return [...byFolder.values()]
    .sort()
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MOST_NESTED);
}
