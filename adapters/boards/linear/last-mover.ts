import type { Person } from '../../../core/issue.ts';
import type { LinearApi, Page } from './api.ts';
import { BOT_FIELDS, type Credit, EXTERNAL_USER_FIELDS, toPerson, USER_FIELDS } from './people.ts';

const HISTORY = `
  query History($id: ID!, $after: String) {
    issues(filter: { id: { eq: $id } }, first: 1, includeArchived: true) {
      nodes {
        state { id }
        user: creator { ${USER_FIELDS} }
        botActor { ${BOT_FIELDS} }
        externalUser: externalUserCreator { ${EXTERNAL_USER_FIELDS} }
        history(orderBy: createdAt, first: 50, after: $after) {
          nodes { toStateId user: actor { ${USER_FIELDS} } botActor { ${BOT_FIELDS} } }
          pageInfo { hasNextPage endCursor }
        }
      }
    }
  }`;

interface IssueWithHistory extends Credit {
  state: { id: string };
  /** Newest first. */
  history: Page<Credit & { toStateId: string | null }>;
}

/** Linear records no history in an issue's first three minutes, so a move made then is credited to its creator. */
export async function findLastMover(api: LinearApi, id: string, after: string | null = null): Promise<Person | null> {
  const { data } = await api.request<{ issues: { nodes: IssueWithHistory[] } }>(HISTORY, { id, after });
  const [issue] = data.issues.nodes;
  if (issue === undefined) return null;

  const move = issue.history.nodes.find((entry) => entry.toStateId !== null);
  // When the last recorded move led somewhere else, the one that counts is not on record.
  if (move !== undefined) return move.toStateId === issue.state.id ? toPerson(move) : null;

  const { hasNextPage, endCursor } = issue.history.pageInfo;
  return hasNextPage ? findLastMover(api, id, endCursor) : toPerson(issue);
}
