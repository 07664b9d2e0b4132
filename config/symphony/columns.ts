/** Symphony's lists of states, which may name some that the team does not have, as Drover's columns. */

import { guessColumn } from '../../core/column-guesses.ts';
import { Misconfiguration } from '../../core/errors.ts';
import { type Columns, hasRole, type Role, sameName } from '../../core/issue.ts';
import type { Column } from '../../core/ports/board-setup.ts';
import type { Findings } from '../findings.ts';

export interface States {
  active: string[];
  terminal: string[];
}

/** `written` holds the roles that the file names itself. Throws a `Misconfiguration` if there is no ready column. */
export type ChooseColumns = (written: Columns, board: readonly Column[]) => Columns;

/** Where Symphony's prompts have the agent put finished work. */
const REVIEW_STATE = 'Human Review';

export function columnsFor(states: States, { ready: _, ...written }: Columns, board: readonly Column[]): Columns {
  const among = (names: string[]) => names.flatMap((name) => board.find((column) => sameName(column.name, name)) ?? []);
  const [active, terminal] = [among(states.active), among(states.terminal)];
  const ready = active.find(({ name }) => !Object.values(written).some((taken) => sameName(taken, name)));
  if (!ready) {
    throw new Misconfiguration(
      `tracker.active_states: the board has none of ${states.active.join(', ')}.`,
      `Put the column that starts work first in that list. Valid choices: ${board.map(({ name }) => name).join(', ')}.`,
    );
  }
  const columns: Columns = { ready: ready.name, ...written };
  const choose = (role: Role, ...pools: (readonly Column[])[]) => {
    const free = pools.map((pool) => pool.filter(({ name }) => !hasRole(name, columns)));
    const name = columns[role] ?? free.flatMap((pool) => guessColumn(role, pool)?.name ?? [])[0];
    if (name !== undefined) columns[role] = name;
  };
  choose('working', active, board);
  choose('review', among([REVIEW_STATE]), board);
  // A card that is moved there is merged, so the file must have asked for it.
  choose('merging', active);
  choose('done', terminal, board);
  choose('canceled', terminal, board);
  return columns;
}

export function tellOfStates({ active, terminal }: States, findings: Findings): void {
  const path = ['tracker', 'active_states'];
  findings.advise(
    path,
    `Only the first of these that the team has starts work (${active.join(', then ')}). ` +
      'Drover finds the working and review columns by their names. To name one, add "columns: { review: NAME }" to tracker.',
  );
  const later = active.slice(1).filter((name) => !sameName(name, 'Todo'));
  const started = later.map((name): Column => ({ name, kind: 'started' }));
  const [working, merging] = [guessColumn('working', started), guessColumn('merging', started)];
  if (merging)
    findings.advise(path, `On a move to "${merging.name}", Drover merges the pull request itself, with no agent.`);
  for (const { name } of started.filter((column) => column !== working && column !== merging)) {
    findings.advise(
      path,
      `No agent is started for "${name}", unless it is the ready column. For rework, submit a review or move the card back to ready.`,
    );
  }
  if (terminal.length > 0) {
    findings.advise(
      ['tracker', 'terminal_states'],
      'These only choose the done and canceled columns. Whatever Linear counts as completed or canceled ends a task.',
    );
  }
}
