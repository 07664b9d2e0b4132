import type { Comment, Issue } from '../../../core/issue.ts';
import { markerFor, ownMarker, withMarker } from '../../forges/common/markers.ts';
import { shorten } from '../../forges/common/text.ts';
import { listConversation } from '../../github/comments.ts';
import { unlessRejected } from '../../github/failures.ts';
import { GitHubApi, type GitHubOptions, PAGE_SIZE } from '../../github/github-api.ts';
import { type Account, People } from '../../github/people.ts';
import { ensureOwnComment } from '../labels/own-comment.ts';
import { idOf } from './names.ts';
import { Feed } from './revalidator.ts';

const TITLE_LIMIT = 256;
/** An issue that was deleted, or that is not there. */
export const GONE = [404, 410];

interface Posted {
  id: number | bigint;
  user: Account;
  body?: string;
  created_at: string;
}

interface FeedRow extends Posted {
  /** Null for a pull request. */
  number: number | null;
  updatedAt: number;
}

/** One repository's issues, as far as REST reaches them. */
export class Repository {
  readonly api: GitHubApi;
  readonly people: People;
  readonly #commentFeed = new Feed<FeedRow>();

  constructor(options: GitHubOptions & { isApp: boolean }) {
    this.api = new GitHubApi(options);
    // A project may hold issues of repositories that Drover can only read, and those must not fail its polls.
    this.people = new People(this.api, options.isApp, [403, 404]);
  }

  async comments(number: number): Promise<Comment[]> {
    const thread = (await unlessRejected(listConversation(this.api, number), ...GONE)) ?? [];
    return this.#peoples(thread.map((comment) => ({ ...comment, number })));
  }

  /** People's new and edited comments on the issues that are wanted, oldest first. */
  async commentsSince(since: number, isWanted: (number: number) => boolean = () => true): Promise<Comment[]> {
    const rows = await this.#commentFeed.read(
      since,
      (query) => this.api.rest.issues.listCommentsForRepo({ ...this.api.repo, ...query }),
      ({ id, user, body, created_at, updated_at, html_url }) => ({
        id,
        user: user && { login: user.login, type: user.type },
        body,
        created_at,
        number: Number(/\/issues\/(\d+)#/.exec(html_url)?.[1]) || null,
        updatedAt: Date.parse(updated_at),
      }),
    );
    const wanted = rows.flatMap(({ number, ...row }) =>
      number !== null && isWanted(number) ? { ...row, number } : [],
    );
    return this.#peoples(wanted.sort((a, b) => Number(a.id) - Number(b.id)));
  }

  async hasOwnComment(number: number, key: string): Promise<boolean> {
    const self = await this.people.self();
    const thread = (await unlessRejected(listConversation(this.api, number), ...GONE)) ?? [];
    return thread.some((comment) => ownMarker(comment, self) === markerFor(key));
  }

  async ensureComment(number: number, key: string, text: string): Promise<void> {
    const { rest, repo } = this.api;
    const at = ({ id }: Posted) => ({ ...repo, comment_id: Number(id) });
    const thread = {
      list: () => listConversation(this.api, number),
      create: (body: string) => rest.issues.createComment({ ...repo, issue_number: number, body }),
      edit: (comment: Posted, body: string) => rest.issues.updateComment({ ...at(comment), body }),
      remove: (comment: Posted) => unlessRejected(rest.issues.deleteComment(at(comment)), 404),
    };
    await ensureOwnComment<Posted>(thread, await this.people.self(), key, text);
  }

  async ensureReceipt(commentId: number): Promise<void> {
    const reaction = { ...this.api.repo, comment_id: commentId, content: 'eyes' as const };
    await unlessRejected(this.api.rest.reactions.createForIssueComment(reaction), 404);
  }

  /** Null reopens it. */
  async setClosed(number: number, closed: Issue['closed']): Promise<void> {
    const change = closed
      ? ({ state: 'closed', state_reason: closed === 'done' ? 'completed' : 'not_planned' } as const)
      : ({ state: 'open' } as const);
    await this.api.rest.issues.update({ ...this.api.repo, issue_number: number, ...change });
  }

  /** The issue that Drover filed with this key. Only its latest are looked at, as a write is soon tried again. */
  async findFiled(key: string): Promise<{ number: number; node_id: string } | undefined> {
    const creator = await this.people.self();
    const query = { ...this.api.repo, creator, state: 'all' as const, per_page: PAGE_SIZE };
    const { data } = await this.api.rest.issues.listForRepo(query);
    return data.findLast(({ user, body }) => ownMarker({ user, body: body ?? '' }, creator) === markerFor(key));
  }

  async ensureFiled(key: string, { title, description, labels }: Pick<Issue, 'title' | 'description' | 'labels'>) {
    const fields = { title: shorten(title, TITLE_LIMIT, '…'), body: withMarker(key, description), labels };
    return (await this.findFiled(key)) ?? (await this.api.rest.issues.create({ ...this.api.repo, ...fields })).data;
  }

  async #peoples(thread: (Posted & { number: number })[]): Promise<Comment[]> {
    const comments: Comment[] = [];
    for (const comment of thread) {
      if (ownMarker(comment, await this.people.self())) continue;
      comments.push({
        id: String(comment.id),
        issueId: idOf({ repo: this.api.fullName, number: comment.number }),
        author: await this.people.describe(comment.user),
        body: comment.body ?? '',
        // An issue's comments have no threads.
        repliesToDrover: false,
        createdAt: Date.parse(comment.created_at),
      });
    }
    return comments;
  }
}
