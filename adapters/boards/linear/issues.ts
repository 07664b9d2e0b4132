import type { Issue } from '../../../core/issue.ts';
import type { LinearApi, Page } from './api.ts';

const LABELS = 'nodes { name } pageInfo { hasNextPage endCursor }';
const RELATIONS = 'nodes { type issue { id identifier archivedAt state { type } } } pageInfo { hasNextPage endCursor }';

// Linear prices a query by multiplying page sizes, and takes none over 10,000 points. These make an issue about 65.
export const ISSUE_FRAGMENT = `
  fragment IssueFields on Issue {
    id identifier title description url priority createdAt updatedAt archivedAt trashed
    state { name type }
    labels(first: 20) { ${LABELS} }
    inverseRelations(first: 10) { ${RELATIONS} }
  }`;

export const ISSUES = `
  query Issues($filter: IssueFilter!, $orderBy: PaginationOrderBy!, $after: String) {
    page: issues(filter: $filter, orderBy: $orderBy, first: 100, after: $after, includeArchived: true) {
      nodes { ...IssueFields }
      pageInfo { hasNextPage endCursor }
    }
  }
  ${ISSUE_FRAGMENT}`;

const MORE_LABELS = `
  query MoreLabels($id: String!, $after: String) {
    parent: issue(id: $id) { page: labels(first: 250, after: $after) { ${LABELS} } }
  }`;

const MORE_RELATIONS = `
  query MoreRelations($id: String!, $after: String) {
    parent: issue(id: $id) { page: inverseRelations(first: 250, after: $after) { ${RELATIONS} } }
  }`;

const CLOSED_BY_STATE_TYPE: Record<string, Issue['closed']> = {
  completed: 'done',
  canceled: 'canceled',
  duplicate: 'canceled',
};

interface RelationNode {
  type: string;
  issue: { id: string; identifier: string; archivedAt: string | null; state: { type: string } };
}

export interface IssueNode {
  id: string;
  identifier: string;
  title: string;
  description: string | null;
  url: string;
  priority: number;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  trashed: boolean | null;
  state: { name: string; type: string };
  labels: Page<{ name: string }>;
  inverseRelations: Page<RelationNode>;
}

/** Linear archives finished issues by itself, and those are better reported as closed than as gone. */
export function isOnBoard(node: IssueNode): boolean {
  return !node.trashed && (node.archivedAt === null || closedBy(node.state) !== null);
}

/** Makes a request only for an issue with more labels or relations than came with it. */
export async function toIssue(api: LinearApi, node: IssueNode): Promise<Issue> {
  const labels = await api.all(MORE_LABELS, { id: node.id }, node.labels);
  const relations = await api.all(MORE_RELATIONS, { id: node.id }, node.inverseRelations);
  return {
    id: node.id,
    identifier: node.identifier,
    title: node.title,
    description: node.description ?? '',
    url: node.url,
    column: node.state.name,
    closed: closedBy(node.state),
    labels: labels.map((label) => label.name),
    priority: node.priority === 0 ? null : node.priority,
    blockers: relations.filter(stillBlocks).map(({ issue }) => ({ id: issue.id, identifier: issue.identifier })),
    createdAt: Date.parse(node.createdAt),
    updatedAt: Date.parse(node.updatedAt),
  };
}

/** An archived or trashed blocker will never be finished, so it holds nothing up. */
function stillBlocks({ type, issue }: RelationNode): boolean {
  return type === 'blocks' && issue.archivedAt === null && closedBy(issue.state) === null;
}

export function closedBy(state: { type: string }): Issue['closed'] {
  return CLOSED_BY_STATE_TYPE[state.type] ?? null;
}
