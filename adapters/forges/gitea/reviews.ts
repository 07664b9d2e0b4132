import type { GiteaApi } from '../../gitea/gitea-api.ts';
import type { GiteaReview, GiteaReviewComment } from '../../gitea/payloads.ts';

export interface WholeReview extends GiteaReview {
  /** Oldest first. Replies, by anyone, are filed with the review that began their thread. */
  comments: GiteaReviewComment[];
}

/** Oldest first. Requests for a review are listed too, and so is a draft of the token's own account. */
export async function listReviews(api: GiteaApi, number: number): Promise<WholeReview[]> {
  const reviews: WholeReview[] = [];
  for (const review of await api.list<GiteaReview>(`pulls/${number}/reviews`)) {
    const path = `pulls/${number}/reviews/${review.id}/comments`;
    const comments = review.comments_count > 0 ? await api.find<GiteaReviewComment[]>(path) : [];
    if (comments) reviews.push({ ...review, comments: comments.sort((a, b) => a.id - b.id) });
  }
  return reviews.sort((a, b) => a.id - b.id);
}

/** Gitea has no threads as such: it shows together the comments that are on one line. */
export function isOnSameLine(a: GiteaReviewComment, b: GiteaReviewComment): boolean {
  return a.path === b.path && a.position === b.position && a.original_position === b.original_position;
}
