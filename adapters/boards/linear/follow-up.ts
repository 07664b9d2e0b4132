import { Refusal } from '../../../core/errors.ts';
import { type Columns, hasRole, type Issue } from '../../../core/issue.ts';
import type { LinearApi } from './api.ts';
import { ISSUE_FRAGMENT, type IssueNode, toIssue } from './issues.ts';

const PLACE = `
  query FollowUpPlace($originId: String!, $filed: IssueFilter!) {
    origin: issue(id: $originId) { project { id } team { id key states(first: 100) { nodes { id name type } } } }
    filed: issues(filter: $filed, first: 1, includeArchived: true) { nodes { ...IssueFields } }
  }
  ${ISSUE_FRAGMENT}`;

const CREATE = `
  mutation CreateIssue($input: IssueCreateInput!) { issueCreate(input: $input) { issue { ...IssueFields } } }
  ${ISSUE_FRAGMENT}`;

/** The types of column in which new work can wait, best first. */
const WAITING_TYPES = ['backlog', 'triage', 'unstarted'];

interface Place {
  origin: {
    project: { id: string } | null;
    team: { id: string; key: string; states: { nodes: { id: string; name: string; type: string }[] } };
  };
  filed: { nodes: IssueNode[] };
}

/** It gets the team and the project of its origin. As a sub-issue, a team's settings could close it with its parent. */
export async function fileFollowUp(
  api: LinearApi,
  { originId, ...fields }: Pick<Issue, 'id' | 'title' | 'description'> & { originId: string },
  columns: Columns,
): Promise<Issue> {
  const { data } = await api.request<Place>(PLACE, { originId, filed: { id: { eq: fields.id } } });
  const [filed] = data.filed.nodes;
  if (filed) return toIssue(api, filed);

  const { project, team } = data.origin;
  const idle = team.states.nodes.filter(({ name }) => !hasRole(name, columns));
  const [state] = WAITING_TYPES.flatMap((type) => idle.filter((each) => each.type === type));
  if (!state) {
    throw new Refusal(
      `The Linear team ${team.key} has no column for it in which Drover would leave it alone.`,
      'Give the team a backlog column that `tracker.columns` does not name.',
    );
  }
  const input = { ...fields, teamId: team.id, stateId: state.id, projectId: project?.id };
  const created = await api.request<{ issueCreate: { issue: IssueNode } }>(CREATE, { input });
  return toIssue(api, created.data.issueCreate.issue);
}
