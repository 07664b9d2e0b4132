import { randomUUID } from 'node:crypto';
import { Misconfiguration } from '../../../core/errors.ts';
import type { BoardSetup, Column, ColumnKind, Team } from '../../../core/ports/board-setup.ts';
import { LinearApi, type LinearOptions, Unauthorized } from './api.ts';
import { type LinearSettings, PAGE_INFO, resolveTeams, TEAMS } from './scope.ts';

/** Linear's type of state for each kind of column, in the order of its boards. */
const STATE_TYPES: [ColumnKind, string][] = [
  ['backlog', 'backlog'],
  ['unstarted', 'unstarted'],
  ['started', 'started'],
  ['done', 'completed'],
  ['canceled', 'canceled'],
];
const COLOR = '#5e6ad2';

const STATES = `
  query TeamStates($filter: WorkflowStateFilter, $after: String) {
    page: workflowStates(filter: $filter, first: 250, after: $after) { nodes { name type position } ${PAGE_INFO} }
  }`;
const ISSUE_IDS = `
  query IssueIds($filter: IssueFilter, $after: String) {
    page: issues(filter: $filter, first: 250, after: $after) { nodes { id } ${PAGE_INFO} }
  }`;
const CREATE_STATE = `
  mutation CreateState($input: WorkflowStateCreateInput!) { workflowStateCreate(input: $input) { success } }`;

export class LinearBoardSetup implements BoardSetup {
  readonly #api: LinearApi;

  constructor(options: LinearOptions) {
    this.#api = new LinearApi(options);
  }

  async teams(): Promise<Team[]> {
    const teams = await this.#api.all<Team>(TEAMS).catch((error: unknown) => {
      if (!(error instanceof Unauthorized)) throw error;
      // The usual message points into a workflow, and there is none yet.
      throw new Misconfiguration(
        'Linear does not accept this LINEAR_API_KEY.',
        'Create a personal API key in Linear under Settings, Security & access.',
      );
    });
    return teams.toSorted((a, b) => a.name.localeCompare(b.name));
  }

  async columns(team: Team): Promise<Column[]> {
    const filter = { team: { id: { eq: team.id } } };
    const states = await this.#api.all<{ name: string; type: string; position: number }>(STATES, { filter });
    return states
      .map((state) => ({ ...state, rank: STATE_TYPES.findIndex(([, type]) => type === state.type) }))
      .sort((a, b) => a.rank - b.rank || a.position - b.position)
      .map(({ name, rank }) => ({ name, kind: STATE_TYPES[rank]?.[0] ?? 'other' }));
  }

  /** Those of every team that the board's issues can belong to. */
  async columnsInScope(settings: LinearSettings): Promise<Column[]> {
    const teams = await resolveTeams(this.#api, settings);
    return (await Promise.all(teams.map((team) => this.columns(team)))).flat();
  }

  async countIssues(team: Team, { name }: Column): Promise<number> {
    const filter = { team: { id: { eq: team.id } }, state: { name: { eqIgnoreCase: name } } };
    return (await this.#api.all(ISSUE_IDS, { filter })).length;
  }

  async createColumn(team: Team, { name, kind }: Column): Promise<void> {
    const type = new Map(STATE_TYPES).get(kind);
    await this.#api.request(CREATE_STATE, { input: { id: randomUUID(), teamId: team.id, name, type, color: COLOR } });
  }
}
