import type { Forge } from '../../../core/ports/forge.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import type { GiteaComment } from '../../gitea/payloads.ts';
import { markerFor, ownMarker, withMarker } from '../common/markers.ts';
import { unlessRejected } from '../common/rejection.ts';
import { listReviews, type WholeReview } from './reviews.ts';

export type Reply = Parameters<Forge['ensureReply']>[1];

/** Gitea cannot refuse a duplicate, so this looks before it posts and again after, and keeps the earliest copy. */
export async function replyOnce(api: GiteaApi, self: string, number: number, reply: Reply): Promise<void> {
  let found = await look(api, self, number, reply);
  if (found.copies.length === 0) {
    await post(api, self, number, reply, found.reviews);
    found = await look(api, self, number, reply);
  }
  for (const { path } of found.copies.slice(1)) await unlessRejected(api.send('DELETE', path), 404);
}

async function look(api: GiteaApi, self: string, number: number, { key, thread }: Reply) {
  const reviews = thread === null ? [] : await listReviews(api, number);
  const conversation = await api.get<GiteaComment[]>(`issues/${number}/comments`);
  const inline = reviews
    .filter(({ state }) => state === 'COMMENT')
    .flatMap(({ id, comments }) => comments.map((comment) => ({ ...comment, path: `pulls/${number}/reviews/${id}` })));
  const copies = [...inline, ...conversation.map((comment) => ({ ...comment, path: `issues/comments/${comment.id}` }))]
    .filter((comment) => ownMarker(comment, self) === markerFor(key))
    .sort((a, b) => a.id - b.id);
  return { reviews, copies };
}

/** The API has no replies, but a review with one comment on the same line joins the thread. */
async function post(api: GiteaApi, self: string, number: number, reply: Reply, reviews: readonly WholeReview[]) {
  const body = withMarker(reply.key, reply.body);
  const root = reviews.flatMap(({ comments }) => comments).find(({ id }) => String(id) === reply.thread);
  // Drover's review would submit the one that the token's owner is still writing.
  const isDrafting = reviews.some(({ state, user }) => state === 'PENDING' && user?.login === self);
  if (!root || isDrafting) return api.send('POST', `issues/${number}/comments`, { body });
  const comment = { path: root.path, new_position: root.position, old_position: root.original_position, body };
  return api.send('POST', `pulls/${number}/reviews`, { event: 'COMMENT', comments: [comment] });
}
