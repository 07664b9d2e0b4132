import { randomUUID } from 'node:crypto';
import { Refusal } from '../../../core/errors.ts';
import { OPERATOR } from '../../../core/issue.ts';
import type { LocalReview } from '../../../core/ports/forge.ts';
import type { Mirror } from '../../../core/ports/git.ts';
import type { Feedback, InlineComment } from '../../../core/pull-request.ts';
import { hunkAround } from './hunk.ts';
import type { StoredPull } from './pull-store.ts';

/** The operator's review as feedback, with the code that each comment is about. The mirror must hold both heads. */
export async function composeReview(mirror: Mirror, pull: StoredPull, review: LocalReview): Promise<Feedback> {
  const id = randomUUID();
  const fork = (await mirror.mergeBase(pull.headSha, [pull.baseSha])) ?? pull.baseSha;

  const comments: InlineComment[] = [];
  for (const { path, line, body } of review.comments) {
    const content = await mirror.readFile(pull.headSha, path);
    if (content === null) {
      throw new Refusal(
        `There is no file ${JSON.stringify(path)} on ${pull.branch}.`,
        "Give a path from the top of the repository, or put the comment in the review's body.",
      );
    }
    const hunk = hunkAround(content, await mirror.diff(fork, pull.headSha, path), line);
    if (hunk === null) {
      throw new Refusal(
        `${JSON.stringify(path)} has no line ${line} on ${pull.branch}.`,
        'Give a line of the file as it is on that branch, counted from 1.',
      );
    }
    comments.push({ thread: `${id}-${comments.length + 1}`, path, line, hunk, body });
  }

  const { verdict, body } = review;
  return { kind: 'review', id, author: OPERATOR, verdict, body, comments, createdAt: Date.now() };
}
