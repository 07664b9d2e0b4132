import type { GitHubApi } from '../../github/github-api.ts';

/** What an Enterprise Server may be too old to have. A query that names a missing field fails as a whole. */
export interface Features {
  dependencies: boolean;
  subIssues: boolean;
  /** An issue's timeline says who changed its status in a project. */
  statusEvents: boolean;
}

const QUERY = `
  query Features {
    issue: __type(name: "Issue") { fields { name } }
    itemTypes: __type(name: "IssueTimelineItemsItemType") { enumValues { name } }
  }`;

type Names = { name: string }[];

export async function featuresOf(api: GitHubApi): Promise<Features> {
  const { issue, itemTypes } = await api.graphql<{ issue: { fields: Names }; itemTypes: { enumValues: Names } }>(QUERY);
  const names = new Set([...issue.fields, ...itemTypes.enumValues].map(({ name }) => name));
  return {
    dependencies: names.has('blockedBy') && names.has('issueDependenciesSummary'),
    subIssues: names.has('parent'),
    statusEvents: names.has('PROJECT_V2_ITEM_STATUS_CHANGED_EVENT'),
  };
}
