import type { Issue } from '../../../core/issue.ts';
import type { BoardChanges } from '../../../core/ports/board.ts';
import type { LinearApi, Page } from './api.ts';
import { COMMENT_FRAGMENT, COMMENTS, type CommentNode, toComments } from './comments.ts';
import {
  advance,
  type Cursor,
  freshRange,
  OVERLAP_PAGE_SIZE,
  overlapRange,
  parseCursor,
  type Stamped,
  startingPosition,
} from './cursor.ts';
import { ISSUE_FRAGMENT, ISSUES, type IssueNode, isOnBoard, toIssue } from './issues.ts';
import { isUuid } from './own-ids.ts';
import type { Scope } from './scope.ts';
import { readSessions } from './session-feed.ts';

const NEWEST = `
  query Newest($issues: IssueFilter!, $comments: CommentFilter!) {
    issues(filter: $issues, orderBy: updatedAt, first: 1, includeArchived: true) { nodes { updatedAt } }
    comments(filter: $comments, orderBy: updatedAt, first: 1) { nodes { updatedAt } }
  }`;

// Lists come newest first, so `last` gives the oldest.
const CHANGES = `
  query Changes(
    $freshIssues: IssueFilter!, $overlapIssues: IssueFilter!, $rechecked: IssueFilter!, $rechecking: Boolean!,
    $freshComments: CommentFilter!, $overlapComments: CommentFilter!
  ) {
    freshIssues: issues(filter: $freshIssues, orderBy: updatedAt, first: 25, includeArchived: true) {
      nodes { ...IssueFields }
      pageInfo { hasNextPage endCursor }
    }
    overlapIssues: issues(filter: $overlapIssues, orderBy: updatedAt, last: ${OVERLAP_PAGE_SIZE}, includeArchived: true) {
      nodes { ...IssueFields }
    }
    rechecked: issues(filter: $rechecked, orderBy: createdAt, first: 50, includeArchived: true) @include(if: $rechecking) {
      nodes { ...IssueFields }
      pageInfo { hasNextPage endCursor }
    }
    freshComments: comments(filter: $freshComments, orderBy: updatedAt, first: 50) {
      nodes { ...CommentFields }
      pageInfo { hasNextPage endCursor }
    }
    overlapComments: comments(filter: $overlapComments, orderBy: updatedAt, last: ${OVERLAP_PAGE_SIZE}) {
      nodes { ...CommentFields }
    }
  }
  ${ISSUE_FRAGMENT}
  ${COMMENT_FRAGMENT}`;

interface Changes {
  freshIssues: Page<IssueNode>;
  overlapIssues: { nodes: IssueNode[] };
  rechecked?: Page<IssueNode>;
  freshComments: Page<CommentNode>;
  overlapComments: { nodes: CommentNode[] };
}

interface Reading {
  issues: IssueNode[];
  comments: CommentNode[];
  positions: Pick<Cursor, 'issues' | 'comments'>;
}

export async function pollBoard(
  api: LinearApi,
  { hasSessions, ...board }: { scope: Scope; readyColumn: string; hasSessions: boolean },
  cursorText: string | null,
  recheck: readonly string[],
): Promise<BoardChanges> {
  const cursor = parseCursor(cursorText);
  const sessions =
    hasSessions && cursor
      ? await readSessions(api, cursor.sessions ?? { since: cursor.issues.settled, given: [] })
      : null;
  const inSessions = sessions?.comments ?? [];
  const ids = [...new Set([...recheck, ...inSessions.map(({ issueId }) => issueId)])].filter(isUuid);
  // Under new settings, issues can be ready without having changed.
  const listed = JSON.stringify(board);
  const reading =
    cursor?.listed === listed
      ? await readChanges(api, board.scope, cursor, ids)
      : await readReadyColumn(api, board, cursor, ids);

  const issues: Issue[] = [];
  for (const node of latestOfEach(reading.issues).filter(isOnBoard)) issues.push(await toIssue(api, node));
  const present = new Set(issues.map((issue) => issue.id));
  // A session can be on any issue, or none. Its signals are owed an answer even so.
  const heard = inSessions.filter(({ signal, issueId }) => signal || present.has(issueId));
  const comments = new Map([...heard, ...toComments(latestOfEach(reading.comments))].map((each) => [each.id, each]));
  return {
    issues,
    comments: [...comments.values()].sort((a, b) => a.createdAt - b.createdAt),
    gone: recheck.filter((id) => !present.has(id)),
    cursor: JSON.stringify({ ...reading.positions, listed, sessions: sessions?.position } satisfies Cursor),
  };
}

async function readReadyColumn(
  api: LinearApi,
  { scope, readyColumn }: { scope: Scope; readyColumn: string },
  cursor: Cursor | null,
  recheck: string[],
): Promise<Reading> {
  // Taken before the listing, so that whatever changes during it is in the next poll.
  const positions = cursor ?? (await presentPositions(api, scope));
  const list = (filter: object) =>
    api.all<IssueNode>(ISSUES, { filter: { ...scope, ...filter }, orderBy: 'createdAt' });
  const ready = await list({ state: { name: { eqIgnoreCase: readyColumn.trim() } }, archivedAt: { null: true } });
  const rechecked = recheck.length === 0 ? [] : await list({ id: { in: recheck } });
  return { issues: [...ready, ...rechecked], comments: [], positions };
}

async function presentPositions(api: LinearApi, scope: Scope): Promise<Reading['positions']> {
  const { data, askedAt } = await api.request<Record<'issues' | 'comments', { nodes: Stamped[] }>>(NEWEST, {
    issues: scope,
    comments: { issue: scope },
  });
  return {
    issues: startingPosition(data.issues.nodes, askedAt),
    comments: startingPosition(data.comments.nodes, askedAt),
  };
}

async function readChanges(api: LinearApi, scope: Scope, cursor: Cursor, recheck: string[]): Promise<Reading> {
  const filters = {
    freshIssues: { ...scope, ...freshRange(cursor.issues) },
    overlapIssues: { ...scope, ...overlapRange(cursor.issues) },
    rechecked: { ...scope, id: { in: recheck } },
    freshComments: { issue: scope, ...freshRange(cursor.comments) },
    overlapComments: { issue: scope, ...overlapRange(cursor.comments) },
  };
  const { data, askedAt } = await api.request<Changes>(CHANGES, { ...filters, rechecking: recheck.length > 0 });

  const rechecked = data.rechecked
    ? await api.all(ISSUES, { filter: filters.rechecked, orderBy: 'createdAt' }, data.rechecked)
    : [];
  const issues = await api.all(ISSUES, { filter: filters.freshIssues, orderBy: 'updatedAt' }, data.freshIssues);
  const comments = await api.all(COMMENTS, { filter: filters.freshComments, orderBy: 'updatedAt' }, data.freshComments);
  return {
    issues: [...data.overlapIssues.nodes, ...rechecked, ...issues],
    comments: [...data.overlapComments.nodes, ...comments],
    positions: {
      issues: advance(cursor.issues, { fresh: data.freshIssues.nodes, overlap: data.overlapIssues.nodes, askedAt }),
      comments: advance(cursor.comments, {
        fresh: data.freshComments.nodes,
        overlap: data.overlapComments.nodes,
        askedAt,
      }),
    },
  };
}

function latestOfEach<Node extends Stamped & { id: string }>(nodes: readonly Node[]): Node[] {
  const oldestFirst = nodes.toSorted((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  return [...new Map(oldestFirst.map((node) => [node.id, node])).values()];
}
