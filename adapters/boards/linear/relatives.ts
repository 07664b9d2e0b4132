import type { Relative } from '../../../core/issue.ts';
import type { LinearApi } from './api.ts';

const RELATIVES = `
  query Relatives($filter: IssueFilter!) {
    issues(filter: $filter, first: 1, includeArchived: true) {
      nodes {
        parent { identifier title description }
        inverseRelations(first: 50) { nodes { type issue { identifier title description } } }
      }
    }
  }`;

interface Summary {
  identifier: string;
  title: string;
  description: string | null;
}

interface RelativesNode {
  parent: Summary | null;
  inverseRelations: { nodes: { type: string; issue: Summary }[] };
}

export async function findRelatives(api: LinearApi, issueId: string): Promise<Relative[]> {
  const filter = { id: { eq: issueId } };
  const { data } = await api.request<{ issues: { nodes: RelativesNode[] } }>(RELATIVES, { filter });
  const as = (relation: Relative['relation'], issue: Summary) => ({
    relation,
    ...issue,
    description: issue.description ?? '',
  });
  return data.issues.nodes.flatMap(({ parent, inverseRelations }) => [
    ...(parent ? [as('parent', parent)] : []),
    ...inverseRelations.nodes.filter(({ type }) => type === 'blocks').map(({ issue }) => as('blocker', issue)),
  ]);
}
