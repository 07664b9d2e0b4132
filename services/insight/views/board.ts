import {
  BUILT_IN_COLUMN_NAMES,
  byPriorityThenAge,
  type Columns,
  type Issue,
  ROLES,
  sameName,
} from '../../../core/issue.ts';
import type { BuiltInBoard } from '../../../core/ports/board.ts';
import type { BoardCard, BoardColumn, BoardView } from '../schemas/board.ts';
import type { TaskSummary } from '../schemas/task.ts';
import { inTurn } from './in-turn.ts';
import { iso, type ViewParts } from './parts.ts';
import type { TaskIndex } from './task-index.ts';

export interface BoardQuery {
  /** The most cards in each column. */
  limit: number;
  /** Words that a card's identifier, title and labels must hold between them. */
  q: string;
}

/** The built-in board's issues, which follow its feed of changes. */
function followBoard(board: BuiltInBoard): () => Promise<Issue[]> {
  const issues = new Map<string, Issue>();
  let cursor = '0';
  const refresh = inTurn(async () => {
    // Issues are never deleted, so if one is gone then the store has been emptied.
    const [witness] = issues.keys();
    let changes = await board.poll(cursor, witness === undefined ? [] : [witness]);
    if (changes.gone.length > 0 || Number(changes.cursor) < Number(cursor)) {
      changes = await board.poll('0', []);
      issues.clear();
    }
    for (const issue of changes.issues) issues.set(issue.id, { ...issue, description: '' });
    cursor = changes.cursor;
  });
  return () => refresh().then(() => [...issues.values()]);
}

function matching(issues: Issue[], search: string): Issue[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return issues;
  return issues.filter(({ identifier, title, labels }) => {
    const text = [identifier, title, ...labels].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** The columns that always show come first, in their order. Each is named as the board spells it. */
function byColumn(issues: readonly Issue[], names: readonly string[]): { name: string; issues: Issue[] }[] {
  const keyOf = (name: string) => name.trim().toLowerCase();
  const columns = new Map(names.map((name) => [keyOf(name), { name, issues: [] as Issue[] }]));
  for (const issue of issues) {
    const column = columns.get(keyOf(issue.column)) ?? { name: issue.column, issues: [] };
    column.name = issue.column;
    column.issues.push(issue);
    columns.set(keyOf(issue.column), column);
  }
  return [...columns.values()];
}

function roleOfColumn(name: string, issue: Issue | undefined, columns: Columns): BoardColumn['role'] {
  return ROLES.find((role) => sameName(columns[role] ?? '', name)) ?? issue?.closed ?? null;
}

function cardView(issue: Issue, task: TaskSummary | null): BoardCard {
  const { identifier, title, url, labels, priority } = issue;
  return { identifier, title, url, labels, priority, updated_at: iso(issue.updatedAt), task };
}

/** Of a remote board it shows the issues that have a task, as they were last polled. */
export function boardViewer({ board, settings }: ViewParts, index: TaskIndex) {
  const builtInIssues = board && followBoard(board);
  return async ({ limit, q }: BoardQuery): Promise<BoardView> => {
    const { kind, columns } = settings().tracker;
    const tasks = (await index.all()).filter(({ gone, issue }) => !gone && !issue.isDirect);
    const summaries = new Map(tasks.map(({ issue, summary }) => [issue.id, summary]));
    const issues = builtInIssues ? await builtInIssues() : tasks.map(({ issue }) => issue);
    const names = board ? BUILT_IN_COLUMN_NAMES : ROLES.flatMap((role) => columns[role] ?? []);
    return {
      tracker: kind,
      columns: byColumn(matching(issues, q), names).map(({ name, issues }) => {
        const role = roleOfColumn(name, issues[0], columns);
        issues.sort(role === 'done' || role === 'canceled' ? (a, b) => b.updatedAt - a.updatedAt : byPriorityThenAge);
        const cards = issues.slice(0, limit).map((issue) => cardView(issue, summaries.get(issue.id) ?? null));
        return { name, role, total: issues.length, cards };
      }),
    };
  };
}
