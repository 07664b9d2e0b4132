import { setTimeout as sleep } from 'node:timers/promises';
import type { Feedback, InlineComment } from '../../../core/pull-request.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import { type GiteaComment, type GiteaIssue, type GiteaReviewComment, settlesAt } from '../../gitea/payloads.ts';
import type { People } from '../../gitea/people.ts';
import { ownMarker } from '../common/markers.ts';
import { isOnSameLine, listReviews, type WholeReview } from './reviews.ts';

type Verdict = Extract<Feedback, { kind: 'review' }>['verdict'];

const VERDICTS: Partial<Record<WholeReview['state'], Verdict>> = {
  APPROVED: 'approve',
  REQUEST_CHANGES: 'request_changes',
  COMMENT: 'comment',
};

export async function readFeedback(api: GiteaApi, people: People, number: number): Promise<Feedback[]> {
  // A reply on a line changes nothing in `feedbackRevision` but the time.
  const pull = await api.get<GiteaIssue>(`issues/${number}`);
  await sleep(Math.max(0, Math.min(1000, settlesAt(pull) - api.now())));

  const self = await people.self();
  const feedback: Feedback[] = [];
  const reviews = await listReviews(api, number);
  for (const review of reviews) feedback.push(...(await feedbackIn(review, reviews, people)));
  for (const comment of await api.get<GiteaComment[]>(`issues/${number}/comments`)) {
    if (ownMarker(comment, self)) continue;
    const { id, user, body, created_at } = comment;
    const author = await people.describe(user);
    feedback.push({ kind: 'comment', id: `comment-${id}`, author, body, createdAt: Date.parse(created_at) });
  }
  return feedback.sort((a, b) => a.createdAt - b.createdAt);
}

/** The review as it was submitted, and then each reply as a review of its own, under the name of whoever wrote it. */
async function feedbackIn(review: WholeReview, all: readonly WholeReview[], people: People): Promise<Feedback[]> {
  const verdict = VERDICTS[review.state];
  if (!verdict) return [];
  const self = await people.self();
  const rootOf = (comment: GiteaReviewComment) =>
    review.comments.find((each) => isOnSameLine(each, comment)) ?? comment;
  const isReply = (comment: GiteaReviewComment) =>
    rootOf(comment) !== comment ||
    comment.user?.id !== review.user?.id ||
    Date.parse(comment.created_at) > Date.parse(review.updated_at);
  const inline = (comment: GiteaReviewComment): InlineComment => ({
    thread: String(rootOf(comment).id),
    path: comment.path,
    line: comment.position || comment.original_position || null,
    hunk: comment.diff_hunk,
    body: comment.body,
  });

  const feedback: Feedback[] = [];
  const said = review.comments.filter((comment) => !ownMarker(comment, self));
  const comments = said.filter((comment) => !isReply(comment)).map(inline);
  const isEmpty = verdict === 'comment' && !review.body && comments.length === 0;
  if (!isEmpty && !wasDismissed(review, all)) {
    const author = await people.describe(review.user);
    const createdAt = Date.parse(review.submitted_at);
    feedback.push({
      kind: 'review',
      id: `review-${review.id}`,
      author,
      body: review.body,
      createdAt,
      verdict,
      comments,
    });
  }
  for (const reply of said.filter(isReply)) {
    const author = await people.describe(reply.user);
    const fields = { id: `reply-${reply.id}`, author, body: '', createdAt: Date.parse(reply.created_at) };
    feedback.push({ kind: 'review', ...fields, verdict: 'comment', comments: [inline(reply)] });
  }
  return feedback;
}

/** A person's new verdict marks their earlier ones as dismissed too, though nobody has taken back what those say. */
function wasDismissed({ id, user, dismissed }: WholeReview, all: readonly WholeReview[]): boolean {
  const replaces = (other: WholeReview) =>
    other.id > id && other.user?.id === user?.id && ['APPROVED', 'REQUEST_CHANGES'].includes(other.state);
  return dismissed && !all.some(replaces);
}
