import type { Feedback, InlineComment } from '../../../core/pull-request.ts';
import { listConversation, listInlineComments, listReviews } from '../../github/comments.ts';
import type { GitHubApi } from '../../github/github-api.ts';
import type { People } from '../../github/people.ts';
import { ownMarker } from '../common/markers.ts';

/** Pending and dismissed reviews have no verdict. */
const VERDICTS: Readonly<Record<string, Extract<Feedback, { kind: 'review' }>['verdict']>> = {
  APPROVED: 'approve',
  CHANGES_REQUESTED: 'request_changes',
  COMMENTED: 'comment',
};

export async function readFeedback(api: GitHubApi, people: People, number: number): Promise<Feedback[]> {
  const self = await people.self();
  // Reviews come first. The other way round, one submitted between the two reads would seem to have no comments.
  const reviews = await listReviews(api, number);
  const inline = (await listInlineComments(api, number)).filter((comment) => !ownMarker(comment, self));
  const conversation = (await listConversation(api, number)).filter((comment) => !ownMarker(comment, self));

  const feedback: Feedback[] = [];
  for (const { id, user, body = '', created_at } of conversation) {
    const author = await people.describe(user);
    feedback.push({ kind: 'comment', id: `comment-${id}`, author, body, createdAt: Date.parse(created_at) });
  }
  for (const { id, user, body, state, submitted_at } of reviews) {
    const verdict = VERDICTS[state];
    if (!verdict || !submitted_at) continue;
    const comments = inline.filter((comment) => comment.pull_request_review_id === id).map(toInlineComment);
    // GitHub wraps every inline reply, Drover's too, in a review of its own.
    if (verdict === 'comment' && !body && comments.length === 0) continue;
    const author = await people.describe(user);
    const createdAt = Date.parse(submitted_at);
    feedback.push({ kind: 'review', id: `review-${id}`, author, body, createdAt, verdict, comments });
  }
  return feedback.sort((a, b) => a.createdAt - b.createdAt);
}

function toInlineComment(comment: Awaited<ReturnType<typeof listInlineComments>>[number]): InlineComment {
  return {
    thread: String(comment.in_reply_to_id ?? comment.id),
    path: comment.path,
    // Once the code has changed there is only the original line, which is the one that the hunk shows.
    line: comment.subject_type === 'file' ? null : (comment.line ?? comment.original_line ?? null),
    hunk: comment.diff_hunk,
    body: comment.body,
  };
}
