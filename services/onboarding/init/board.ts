import { Misconfiguration, Outage, Refusal } from '../../../core/errors.ts';
import { BUILT_IN_COLUMNS, sameName } from '../../../core/issue.ts';
import type { BoardSetup, Column, Team } from '../../../core/ports/board-setup.ts';
import { suggest } from '../../../support/spelling.ts';
import type { BoardAnswers, Given } from './answers.ts';
import { settleColumns } from './columns.ts';
import type { Dialogue } from './dialogue.ts';
import { githubIssuesOf, notOnGitHub } from './github-board.ts';
import type { Keys } from './keys.ts';

const KEY = 'LINEAR_API_KEY';
const NO_TEAM = 'YOUR-TEAM';

export interface BoardParts {
  given: Given;
  repoUrl: string;
  keys: Keys;
  dialogue: Dialogue;
  linear(apiKey: string): BoardSetup;
}

export interface BoardPlan {
  answers: BoardAnswers;
  /** Makes the changes to the board that were agreed on. Returns what is left for a person to do. */
  carryOut(): Promise<string[]>;
}

/** Settles the board and its columns, and changes nothing yet. */
export async function settleBoard(parts: BoardParts): Promise<BoardPlan> {
  const { given, keys, dialogue } = parts;
  const onGitHub = githubIssuesOf(parts.repoUrl, given);
  const kind = await chooseKind(parts, onGitHub !== null);
  if (kind === 'github') {
    if (!onGitHub) throw notOnGitHub();
    // `drover start` creates the labels.
    return { answers: onGitHub, carryOut: async () => [] };
  }
  if (kind === 'local') {
    const columns = { ready: given.ready ?? BUILT_IN_COLUMNS.ready };
    return { answers: { kind: 'local', columns }, carryOut: async () => [] };
  }
  try {
    const signedIn = await signIn(parts);
    if (signedIn) return await fromLinear(signedIn.board, await chooseTeam(signedIn.teams, parts), parts);
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    dialogue.warn(`${error.message}.`);
  }
  const reason = keys.env.has(KEY) ? 'Without Linear' : `Without ${KEY}`;
  dialogue.warn(`${reason}, the team and its columns are not checked, and no column is created.`);
  return unseen(parts);
}

async function chooseKind({ given, keys, dialogue }: BoardParts, isOnGitHub: boolean): Promise<BoardAnswers['kind']> {
  if (given.tracker === 'github' && given.team !== undefined) {
    throw new Misconfiguration('GitHub Issues has no teams.', 'Leave out --team, or use --tracker linear.');
  }
  const isForLinear = (given.team ?? given.endpoint ?? given.createColumns) !== undefined;
  if (given.tracker === 'local' && isForLinear) {
    throw new Misconfiguration(
      '--team, --endpoint and --create-columns are not for the built-in board.',
      'Leave them out, or use --tracker linear.',
    );
  }
  if (given.tracker !== undefined || isForLinear) return given.tracker ?? 'linear';
  return dialogue.choose<BoardAnswers['kind']>(
    'Where are your issues?',
    [
      { value: 'local', label: "On Drover's built-in board", hint: 'needs no account' },
      { value: 'linear', label: 'In Linear' },
      ...(isOnGitHub ? [{ value: 'github' as const, label: 'In GitHub Issues', hint: 'labels are the columns' }] : []),
    ],
    // A key that happens to be set is no reason to put agents on a team's board unasked.
    dialogue.isAttended && keys.env.has(KEY) ? 'linear' : 'local',
  );
}

async function signIn({ keys, dialogue, linear }: BoardParts): Promise<{ board: BoardSetup; teams: Team[] } | null> {
  for (let key = keys.env.get(KEY) ?? (await keys.ask(KEY)); key !== undefined; key = await keys.ask(KEY)) {
    const board = linear(key);
    try {
      return { board, teams: await board.teams() };
    } catch (error) {
      if (!(error instanceof Refusal) || !dialogue.isAttended) throw error;
      dialogue.warn(error.message);
      keys.forget(KEY);
    }
  }
  return null;
}

async function chooseTeam(teams: Team[], { given: { team: wanted }, dialogue }: BoardParts): Promise<Team> {
  const [first] = teams;
  if (first === undefined) throw new Misconfiguration(`${KEY} can see no team.`, 'Give the key access to one.');
  const choices = teams.map(({ key }) => key);
  if (wanted !== undefined) {
    const team = teams.find(({ key }) => sameName(key, wanted)) ?? teams.find(({ name }) => sameName(name, wanted));
    if (team) return team;
    throw new Misconfiguration(`Linear has no team "${wanted}". ${suggest(wanted, choices)}`, 'Give one to --team.');
  }
  if (teams.length > 1 && !dialogue.isAttended) {
    throw new Misconfiguration(`Linear has several teams: ${choices.join(', ')}.`, 'Give one to --team.');
  }
  const labelled = teams.map((value) => ({ value, label: `${value.name} (${value.key})` }));
  return dialogue.choose('Which team?', labelled, first);
}

async function fromLinear(board: BoardSetup, team: Team, { given, dialogue }: BoardParts): Promise<BoardPlan> {
  const { columns, missing } = await settleColumns({ given, board, team, dialogue });
  const create = async (column: Column): Promise<string[]> => {
    try {
      await board.createColumn(team, column);
      dialogue.tell(`Created the column "${column.name}" in ${team.key}.`);
      return [];
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof Outage)) throw error;
      dialogue.warn(`The column "${column.name}" was not created. ${error.message}`);
      return [`In Linear's settings for ${team.key}, add the status "${column.name}", under ${column.kind}.`];
    }
  };
  return {
    answers: { kind: 'linear', team: team.key, endpoint: given.endpoint, columns },
    async carryOut() {
      const left: string[] = [];
      for (const column of missing) left.push(...(await create(column)));
      return left;
    },
  };
}

/** The columns are those of a new Linear team, but for the ready one: Todo may be full of issues that nobody meant. */
async function unseen({ given, dialogue }: BoardParts): Promise<BoardPlan> {
  const team = (given.team ?? (await dialogue.ask("The team's key, such as ENG in ENG-12", ''))) || NO_TEAM;
  const { ready: usual, working, review, done, canceled } = BUILT_IN_COLUMNS;
  const ready = (given.ready ?? (await dialogue.ask('Which column starts an agent?', usual))) || usual;
  const columns = { ready, working, review, done, canceled };
  return {
    answers: { kind: 'linear', team, endpoint: given.endpoint, columns },
    carryOut: async () => [
      ...(team === NO_TEAM ? [`Put your team's key in place of ${NO_TEAM} in ${given.workflow}.`] : []),
      `See that the team has these columns, or rename them in the file:\n${Object.values(columns).join(', ')}`,
    ],
  };
}
