import { candidatesFor, guessColumn, MEANINGS, newColumn } from '../../../core/column-guesses.ts';
import { Misconfiguration } from '../../../core/errors.ts';
import { type Columns, ROLES, type Role, sameName } from '../../../core/issue.ts';
import type { BoardSetup, Column, Team } from '../../../core/ports/board-setup.ts';
import { plural } from '../../../core/text/format.ts';
import { table } from '../../../core/text/table.ts';
import { suggest } from '../../../support/spelling.ts';
import type { Given } from './answers.ts';
import type { Choice, Dialogue } from './dialogue.ts';

const LATER_ROLES = ROLES.filter((role) => role !== 'ready');

interface Scene {
  given: Given;
  board: BoardSetup;
  team: Team;
  dialogue: Dialogue;
  existing: Column[];
}

type Casting = Map<Role, Column>;

/** Gives each role a column. Those that are `missing` are yet to be created. */
export async function settleColumns(parts: Omit<Scene, 'existing'>): Promise<{ columns: Columns; missing: Column[] }> {
  const scene = { ...parts, existing: await parts.board.columns(parts.team) };
  const ready = await chooseReady(scene);
  const casting = await chooseOthers(ready, scene);
  return {
    columns: { ready: ready.name, ...Object.fromEntries([...casting].map(([role, { name }]) => [role, name])) },
    missing: [...casting.values()].filter((column) => !scene.existing.includes(column)),
  };
}

async function chooseReady(scene: Scene): Promise<Column> {
  const { given, board, team, dialogue, existing } = scene;
  for (let named = given.ready; ; named = undefined) {
    const column = named === undefined ? await askForReady(scene) : readyNamed(named, scene);
    const held = existing.includes(column) ? await board.countIssues(team, column) : 0;
    if (held === 0) return column;
    dialogue.warn(`"${column.name}" already holds ${plural(held, 'issue')}. Drover starts on every issue there.
Give it a column of its own, or set tracker.required_labels.`);
    if (await dialogue.confirm(`Use "${column.name}" all the same?`, !dialogue.isAttended)) return column;
  }
}

function readyNamed(name: string, { given, team, existing }: Scene): Column {
  const candidates = candidatesFor('ready', existing);
  const column = candidates.find((each) => sameName(each.name, name));
  if (column) return column;
  const isTaken = existing.some((each) => sameName(each.name, name));
  if (given.createColumns && !isTaken) return { name: name.trim(), kind: 'unstarted' };
  const choices = candidates.map((each) => each.name);
  throw new Misconfiguration(
    `The team ${team.key} has no open column "${name}". ${suggest(name, choices)}`,
    `Give one of them to --ready${isTaken ? '' : ', or add --create-columns'}.`,
  );
}

async function askForReady({ given, team, dialogue, existing }: Scene): Promise<Column> {
  const fresh = dialogue.isAttended || given.createColumns ? newColumn('ready', existing) : undefined;
  const initial = guessColumn('ready', existing) ?? fresh ?? existing.find(({ kind }) => kind === 'unstarted');
  if (initial === undefined) {
    throw new Misconfiguration(`No column of ${team.key} suits new work.`, 'Give --ready, or --create-columns.');
  }
  const choices = choicesOf(candidatesFor('ready', existing), fresh);
  return dialogue.choose('Which column starts an agent?', choices, initial);
}

async function chooseOthers(ready: Column, scene: Scene): Promise<Casting> {
  const { given, dialogue, existing } = scene;
  const mayCreate = dialogue.isAttended || given.createColumns;
  const cast = async (pick: (role: Role, free: Column[], fresh?: Column) => Promise<Column | undefined>) => {
    const casting: Casting = new Map([['ready', ready]]);
    for (const role of LATER_ROLES) {
      const taken = [...casting.values()];
      const free = existing.filter((column) => !taken.includes(column));
      const column = await pick(role, free, mayCreate ? newColumn(role, [...existing, ...taken]) : undefined);
      if (column) casting.set(role, column);
    }
    return casting;
  };

  const guessed = await cast(async (role, free, fresh) => guessColumn(role, free) ?? fresh);
  dialogue.show('Columns', summary(guessed, existing));
  const fresh = [...guessed].filter(([role, column]) => role !== 'ready' && !existing.includes(column));
  const names = fresh.map(([, { name }]) => `"${name}"`).join(', ');
  const ways: Choice<'all' | 'existing' | 'each'>[] = [
    { value: 'all', label: names ? `Yes, and create ${names}` : 'Yes' },
    ...(names ? [{ value: 'existing' as const, label: `Yes, without ${names}` }] : []),
    { value: 'each', label: 'No, let me choose each' },
  ];
  const way = await dialogue.choose('Use these columns?', ways, 'all');
  if (way === 'existing') for (const [role] of fresh) guessed.delete(role);
  if (way !== 'each') return guessed;

  return cast((role, free, fresh) => {
    const none = { value: undefined, label: 'None', hint: 'Drover does without' };
    const choices = [...choicesOf(candidatesFor(role, free), fresh), none];
    return dialogue.choose(`Column for ${role}: ${MEANINGS[role].purpose}`, choices, guessColumn(role, free) ?? fresh);
  });
}

function choicesOf(columns: Column[], fresh: Column | undefined): Choice<Column>[] {
  const choices = columns.map((value) => ({ value, label: value.name }));
  return fresh ? [{ value: fresh, label: `Create "${fresh.name}"` }, ...choices] : choices;
}

function summary(casting: Casting, existing: Column[]): string {
  const label = (column?: Column) =>
    !column ? '(none)' : `${column.name}${existing.includes(column) ? '' : ' (new)'}`;
  return table(ROLES.map((role) => [label(casting.get(role)), MEANINGS[role].purpose]));
}
