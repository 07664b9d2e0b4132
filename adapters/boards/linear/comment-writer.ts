import { Refusal } from '../../../core/errors.ts';
import { Recent } from '../../../support/recent.ts';
import { type LinearApi, Rejection } from './api.ts';
import { COMMENTS, type CommentNode } from './comments.ts';
import { ownId } from './own-ids.ts';

const CREATE = `
  mutation CreateComment($id: String!, $issueId: String!, $body: String!) {
    commentCreate(input: { id: $id, issueId: $issueId, body: $body }) { success }
  }`;

const UPDATE = `
  mutation UpdateComment($id: String!, $body: String!) {
    commentUpdate(id: $id, input: { body: $body }) { comment { archivedAt } }
  }`;

const LONGEST_BODY = 60_000;
const CUT_NOTICE = '\n\n(Cut short: the rest is too long for a comment.)';
const MOST_GENERATIONS = 20;
const IDS_PER_REQUEST = 240;
const MOST_REMEMBERED = 2000;

/**
 * Keeps one comment for each issue and key. A deleted comment's id may stay taken, and one written under another
 * user's key cannot be edited, so a key has a series of ids, and its comment is the first that can be written.
 */
export class CommentWriter {
  readonly #api: LinearApi;
  /** The ids last written. Only a hint: it makes an edit cost one request instead of two. */
  readonly #written = new Recent<string>(MOST_REMEMBERED);

  constructor(api: LinearApi) {
    this.#api = api;
  }

  async ensure(issueId: string, key: string, text: string): Promise<void> {
    const body = text.length > LONGEST_BODY ? cut(text) : text;
    const slot = `${issueId}:${key}`;
    const known = this.#written.find(slot);
    const id = known !== undefined && (await this.#edit(known, body)) ? known : await this.#place(issueId, key, body);
    this.#written.keep(slot, id);
  }

  /** Looks only for the first few ids of each series. */
  async issuesThatHave(key: string, issueIds: readonly string[]): Promise<Set<string>> {
    const ids = issueIds.flatMap((issueId) =>
      [0, 1, 2].map((generation) => ownId('comment', issueId, key, generation)),
    );
    const found = new Set<string>();
    for (let start = 0; start < ids.length; start += IDS_PER_REQUEST) {
      const filter = { id: { in: ids.slice(start, start + IDS_PER_REQUEST) } };
      const comments = await this.#api.all<CommentNode>(COMMENTS, { filter, orderBy: 'createdAt' });
      for (const { issueId } of comments) found.add(issueId);
    }
    return found;
  }

  async #place(issueId: string, key: string, body: string): Promise<string> {
    for (let generation = 0; generation < MOST_GENERATIONS; generation++) {
      const id = ownId('comment', issueId, key, generation);
      try {
        await this.#api.request(CREATE, { id, issueId, body });
        return id;
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
        // Tried whatever the reason, so that this does not hang on how Linear words a duplicate.
        if (await this.#edit(id, body)) return id;
        if (error.reason !== 'duplicate') throw error;
      }
    }
    throw new Refusal(
      `One of Drover's comments on this issue has been deleted ${MOST_GENERATIONS} times, so it is not posted again.`,
      "Find what deletes Drover's comments in Linear, and turn it off.",
    );
  }

  /** False when there is no comment with this id that Drover may edit. */
  async #edit(id: string, body: string): Promise<boolean> {
    try {
      const { data } = await this.#api.request<{ commentUpdate: { comment: { archivedAt: string | null } } }>(UPDATE, {
        id,
        body,
      });
      return data.commentUpdate.comment.archivedAt === null;
    } catch (error) {
      if (error instanceof Rejection && (error.reason === 'missing' || error.reason === 'forbidden')) return false;
      throw error;
    }
  }
}

function cut(text: string): string {
  const kept = text.slice(0, LONGEST_BODY - CUT_NOTICE.length);
  // Half of a surrogate pair is not valid text.
  return kept.replace(/[\ud800-\udbff]$/, '') + CUT_NOTICE;
}
