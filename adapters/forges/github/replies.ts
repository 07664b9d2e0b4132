import { listConversation, listInlineComments } from '../../github/comments.ts';
import { unlessRejected } from '../../github/failures.ts';
import type { GitHubApi } from '../../github/github-api.ts';
import type { People } from '../../github/people.ts';
import { markerFor, ownMarker, withMarker } from '../common/markers.ts';

export interface Reply {
  key: string;
  thread: string | null;
  body: string;
}

/** GitHub cannot refuse a duplicate, so this looks before it posts and again after, and keeps the earliest copy. */
export async function replyOnce(api: GitHubApi, people: People, number: number, reply: Reply): Promise<void> {
  const self = await people.self();
  let copies = await findCopies(api, self, number, reply);
  if (copies.length === 0) {
    await post(api, number, reply);
    copies = await findCopies(api, self, number, reply);
  }
  for (const { id, remove } of copies.slice(1)) await unlessRejected(remove({ ...api.repo, comment_id: id }), 404);
}

async function findCopies(api: GitHubApi, self: string, number: number, { key, thread }: Reply) {
  const inline = thread === null ? [] : await listInlineComments(api, number);
  const conversation = await listConversation(api, number);
  const marker = markerFor(key);
  return [
    ...inline.map((comment) => ({ ...comment, remove: api.rest.pulls.deleteReviewComment })),
    ...conversation.map((comment) => ({ ...comment, remove: api.rest.issues.deleteComment })),
  ]
    .filter((comment) => ownMarker(comment, self) === marker)
    .sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
}

async function post(api: GitHubApi, number: number, reply: Reply): Promise<void> {
  const body = withMarker(reply.key, reply.body);
  if (reply.thread !== null) {
    const inThread = { ...api.repo, pull_number: number, comment_id: Number(reply.thread), body };
    // Refused when the thread is gone, and while the token's owner is drafting a review of their own.
    if (await unlessRejected(api.rest.pulls.createReplyForReviewComment(inThread), 404, 422)) return;
  }
  await api.rest.issues.createComment({ ...api.repo, issue_number: number, body });
}
