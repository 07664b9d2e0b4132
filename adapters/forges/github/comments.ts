import { createHash } from 'node:crypto';
import { type GitHubApi, PAGE_SIZE } from './github-api.ts';
import type { Account } from './people.ts';

const MARKER = /^<!-- drover:reply [0-9a-f]{32} -->/;

/** The hidden first line of Drover's reply. Hashing keeps any key from breaking out of the HTML comment. */
export function markerFor(key: string): string {
  return `<!-- drover:reply ${createHash('sha256').update(key).digest('hex').slice(0, 32)} -->`;
}

/**
 * The marker of a comment that Drover wrote. It takes both the author and the marker to tell: the token's owner writes
 * under the same login, and anyone can copy a marker. One that was quoted does not start the comment.
 */
export function ownMarker(comment: { user: Account; body?: string }, self: string): string | undefined {
  return comment.user?.login === self ? MARKER.exec(comment.body ?? '')?.[0] : undefined;
}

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
