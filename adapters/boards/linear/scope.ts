import { Misconfiguration } from '../../../core/errors.ts';
import { sameName } from '../../../core/issue.ts';
import type { TrackerSettings } from '../../../core/settings.ts';
import { nearest, suggest } from '../../../support/spelling.ts';
import type { LinearApi } from './api.ts';

export type LinearSettings = Extract<TrackerSettings, { kind: 'linear' }>;

/** The issues that make up the board, as a Linear filter. */
export type Scope = Partial<Record<'team' | 'project' | 'assignee', { id: { eq: string } }>>;

const MOST_CHOICES_SHOWN = 40;

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
export const TEAMS = `
  query Teams($after: String) { page: teams(first: 250, after: $after) { nodes { id key name } ${PAGE_INFO} } }`;
const PROJECTS = `
  query Projects($after: String) { page: projects(first: 250, after: $after) { nodes { id slugId url } ${PAGE_INFO} } }`;
const PROJECT_TEAMS = `
  query ProjectTeams($id: String!, $after: String) {
    parent: project(id: $id) { page: teams(first: 250, after: $after) { nodes { id key name } ${PAGE_INFO} } }
  }`;
const VIEWER = 'query Viewer { viewer { id } }';
const USERS = `
  query Users($after: String) {
    page: users(first: 250, after: $after) { nodes { id email displayName } ${PAGE_INFO} }
  }`;
const STATES = `
  query States($filter: WorkflowStateFilter, $after: String) {
    page: workflowStates(filter: $filter, first: 250, after: $after) { nodes { name } ${PAGE_INFO} }
  }`;

interface Team {
  id: string;
  key: string;
  name: string;
}

/** Throws a `Misconfiguration` that lists every name that Linear does not know. */
export async function resolveScope(api: LinearApi, settings: LinearSettings): Promise<Scope> {
  const lookup = new Lookup(api);
  const { scope } = await lookup.scope(settings);
  lookup.throwProblems();
  return scope;
}

/** As `resolveScope`, and checks the column names too. */
export async function resolveScopeAndColumns(api: LinearApi, settings: LinearSettings): Promise<Scope> {
  const lookup = new Lookup(api);
  const { scope, teams } = await lookup.scope(settings);
  await lookup.columns(settings.columns, teams);
  lookup.throwProblems();
  return scope;
}

/** As `resolveScope`, for the teams that the board's issues can belong to. */
export async function resolveTeams(api: LinearApi, settings: LinearSettings): Promise<Team[]> {
  const lookup = new Lookup(api);
  const { teams } = await lookup.scope(settings);
  lookup.throwProblems();
  return teams;
}

/** Looks names up, and carries on past the wrong ones so that they can be reported together. */
class Lookup {
  readonly #api: LinearApi;
  readonly #problems: string[] = [];

  constructor(api: LinearApi) {
    this.#api = api;
  }

  /** `teams` are those that the board's issues can belong to, as far as the right names tell. */
  async scope(settings: LinearSettings): Promise<{ scope: Scope; teams: Team[] }> {
    const project = settings.projectSlug === null ? undefined : await this.#project(settings.projectSlug);
    const teams = await (project ? this.#api.all<Team>(PROJECT_TEAMS, { id: project.id }) : this.#api.all<Team>(TEAMS));
    const owner = project ? 'the project' : 'Linear';
    const team = settings.team === null ? undefined : this.#team(settings.team, teams, owner);
    const assignee = settings.assignee === null ? undefined : await this.#user(settings.assignee);
    const only = (found?: { id: string }) => found && { id: { eq: found.id } };
    return {
      scope: { team: only(team), project: only(project), assignee: only(assignee) },
      teams: team ? [team] : teams,
    };
  }

  /** A project's teams need not agree on their columns, so it is enough that one of them has each. */
  async columns(columns: LinearSettings['columns'], teams: Team[]): Promise<void> {
    const filter = { team: { id: { in: teams.map((team) => team.id) } } };
    const states = await this.#api.all<{ name: string }>(STATES, { filter });
    const names = [...new Set(states.map((state) => state.name))];
    for (const [role, column] of Object.entries(columns)) {
      if (column !== undefined && !names.some((name) => sameName(name, column))) {
        this.#note(`tracker.columns.${role}: the board has no column`, column, names);
      }
    }
  }

  throwProblems(): void {
    if (this.#problems.length === 0) return;
    throw new Misconfiguration(
      this.#problems.join('\n'),
      'Correct the workflow file. If something is missing from the choices, check that the API key or application can see it.',
    );
  }

  #team(wanted: string, teams: Team[], owner: string): Team | undefined {
    const team = teams.find(({ key }) => sameName(key, wanted)) ?? teams.find(({ name }) => sameName(name, wanted));
    const choices = teams.flatMap(({ key, name }) => [key, name]);
    return team ?? this.#note(`tracker.provider.team: ${owner} has no team`, wanted, choices);
  }

  /** In a URL the slug id follows the project's name, which may have changed since the URL was copied. */
  async #project(wanted: string): Promise<{ id: string } | undefined> {
    const projects = await this.#api.all<{ id: string; slugId: string; url: string }>(PROJECTS);
    const slug = `-${slugIn(wanted).trim().toLowerCase()}`;
    const project = projects.find(({ slugId }) => slug.endsWith(`-${slugId.toLowerCase()}`));
    const choices = projects.map(({ url }) => slugIn(url));
    return project ?? this.#note('tracker.provider.project_slug: Linear has no project', wanted, choices);
  }

  async #user(wanted: string): Promise<{ id: string } | undefined> {
    if (sameName(wanted, 'me')) return (await this.#api.request<{ viewer: { id: string } }>(VIEWER)).data.viewer;
    const users = await this.#api.all<{ id: string; email: string; displayName: string }>(USERS);
    const user = users.find(({ id, email, displayName }) =>
      [id, email, displayName].some((handle) => sameName(handle, wanted)),
    );
    const choices = ['me', ...users.map(({ email, displayName }) => (wanted.includes('@') ? email : displayName))];
    return user ?? this.#note('tracker.provider.assignee: Linear has no user', wanted, choices);
  }

  #note(problem: string, wanted: string, choices: string[]): undefined {
    this.#problems.push(`${problem} "${wanted}". ${suggestFromMany(wanted, choices)}`);
  }
}

function slugIn(urlOrSlug: string): string {
  return /\/project\/([^/?#]+)/.exec(urlOrSlug)?.[1] ?? urlOrSlug;
}

/** A workspace can have thousands of users or projects. */
function suggestFromMany(wanted: string, choices: string[]): string {
  if (choices.length === 0) return 'Drover can see none.';
  if (choices.length <= MOST_CHOICES_SHOWN) return suggest(wanted, choices);
  const guess = nearest(wanted, choices);
  const shown = [...new Set(guess === undefined ? choices : [guess, ...choices])].slice(0, MOST_CHOICES_SHOWN);
  return `${suggest(wanted, shown)} There are ${choices.length - shown.length} more.`;
}
