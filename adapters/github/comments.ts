import { type GitHubApi, PAGE_SIZE } from './github-api.ts';

export function listConversation(api: GitHubApi, number: number) {
  const parameters = { ...api.repo, issue_number: number, per_page: PAGE_SIZE };
  return whole(() => api.paginate(api.rest.issues.listComments, parameters));
}

export function listInlineComments(api: GitHubApi, number: number) {
  const parameters = { ...api.repo, pull_number: number, per_page: PAGE_SIZE };
  return whole(() => api.paginate(api.rest.pulls.listReviewComments, parameters));
}

export function listReviews(api: GitHubApi, number: number) {
  const parameters = { ...api.repo, pull_number: number, per_page: PAGE_SIZE };
  return whole(() => api.paginate(api.rest.pulls.listReviews, parameters));
}

/** Pages are counted by position, so a change between two of them skips or repeats an item. Long lists are read twice. */
export async function whole<T extends { id: number | bigint }>(read: () => Promise<T[]>): Promise<T[]> {
  const items = await read();
  if (items.length < PAGE_SIZE) return items;
  const byId = new Map([...items, ...(await read())].map((item) => [item.id, item]));
  return [...byId.values()].sort((a, b) => Number(a.id) - Number(b.id));
}
