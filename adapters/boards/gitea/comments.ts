import type { Comment } from '../../../core/issue.ts';
import { ownMarker } from '../../forges/common/markers.ts';
import { unlessRejected } from '../../forges/common/rejection.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import { issueIdOf } from '../../gitea/issue-id.ts';
import type { GiteaComment } from '../../gitea/payloads.ts';
import type { People } from '../../gitea/people.ts';
import type { Thread } from '../labels/own-comment.ts';

/** The issue must exist: for one that does not, Gitea fails with HTTP 500. */
export function threadOf(api: GiteaApi, number: number): Thread<GiteaComment> {
  return {
    // This list has no pages.
    list: () => api.get(`issues/${number}/comments`),
    create: (body) => api.send('POST', `issues/${number}/comments`, { body }),
    edit: ({ id }, body) => api.send('PATCH', `issues/comments/${id}`, { body }),
    remove: ({ id }) => unlessRejected(api.send('DELETE', `issues/comments/${id}`), 404),
  };
}

/** Leaves out Drover's own, and those on pull requests. */
export async function translateComments(
  payloads: readonly GiteaComment[],
  repositoryId: number,
  people: People,
): Promise<Comment[]> {
  const comments: Comment[] = [];
  for (const payload of payloads) {
    const number = /\/issues\/(\d+)$/.exec(payload.issue_url)?.[1];
    if (!number || ownMarker(payload, await people.self())) continue;
    comments.push({
      id: String(payload.id),
      issueId: issueIdOf(repositoryId, Number(number)),
      author: await people.describe(await people.writerOf(payload)),
      body: payload.body,
      repliesToDrover: false,
      createdAt: Date.parse(payload.created_at),
    });
  }
  return comments;
}
