import { BUILT_IN_COLUMNS, type Role, sameName } from './issue.ts';
import type { Column, ColumnKind } from './ports/board-setup.ts';

interface Meaning {
  purpose: string;
  /** The kinds of column that can have the role. A new one is of the first. */
  kinds: [ColumnKind, ...ColumnKind[]];
  /** The names that it goes by, the likeliest first. */
  names: RegExp[];
}

export const MEANINGS: Record<Role, Meaning> = {
  ready: {
    purpose: 'starts an agent',
    kinds: ['unstarted', 'backlog', 'started'],
    names: [/^(ready for |for )?(drover|agents?|ai)( ready| queue)?$/i, /^ready$/i],
  },
  working: { purpose: 'an agent is at work', kinds: ['started'], names: [/progress/i, /^(doing|started|in dev)/i] },
  needs_input: {
    purpose: 'the agent needs a person',
    kinds: ['started', 'unstarted', 'backlog'],
    names: [/input|needs? info/i, /^(blocked|on hold|waiting)$/i],
  },
  review: { purpose: 'the pull request is open', kinds: ['started'], names: [/^(in|code) review$/i, /review/i] },
  // A card that is moved here is merged, so a name that only resembles this one is not enough.
  merging: { purpose: 'merges the pull request', kinds: ['started'], names: [/^(merging|merge)$/i] },
  done: { purpose: 'it was merged', kinds: ['done'], names: [/^done$/i, /./] },
  canceled: { purpose: 'stops the work', kinds: ['canceled'], names: [/^cancel/i, /./] },
};

export function candidatesFor(role: Role, columns: readonly Column[]): Column[] {
  return columns.filter(({ kind }) => MEANINGS[role].kinds.includes(kind));
}

export function guessColumn(role: Role, columns: readonly Column[]): Column | undefined {
  const candidates = candidatesFor(role, columns);
  return MEANINGS[role].names.flatMap((pattern) => candidates.filter(({ name }) => pattern.test(name)))[0];
}

/** The column to create for a role, unless its usual name is taken. */
export function newColumn(role: Role, columns: readonly Column[]): Column | undefined {
  const name = BUILT_IN_COLUMNS[role];
  return columns.some((column) => sameName(column.name, name)) ? undefined : { name, kind: MEANINGS[role].kinds[0] };
}
