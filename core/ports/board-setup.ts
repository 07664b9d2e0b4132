/** What owns a set of columns: a team, or whatever the board has in its place. */
export interface Team {
  id: string;
  /** What the workflow calls it. */
  key: string;
  name: string;
}

export type ColumnKind = 'backlog' | 'unstarted' | 'started' | 'done' | 'canceled' | 'other';

export interface Column {
  name: string;
  kind: ColumnKind;
}

/** A remote board, as seen before there is a workflow for it. */
export interface BoardSetup {
  teams(): Promise<Team[]>;
  /** In the board's own order. */
  columns(team: Team): Promise<Column[]>;
  countIssues(team: Team, column: Column): Promise<number>;
  createColumn(team: Team, column: Column): Promise<void>;
}
