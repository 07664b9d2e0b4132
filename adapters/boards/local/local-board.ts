import { createHash, randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { Refusal } from '../../../core/errors.ts';
import {
  BUILT_IN_COLUMN_NAMES,
  BUILT_IN_COLUMNS,
  type Columns,
  type Comment,
  hasRole,
  type Issue,
  OPERATOR,
  type Person,
  type Relative,
  sameName,
} from '../../../core/issue.ts';
import type { BoardChanges, BuiltInBoard, Card, CardComment, IssueFields } from '../../../core/ports/board.ts';
import { suggest } from '../../../support/spelling.ts';
import { type CommentRecord, type IssueRecord, Records, type StoredFields } from './records.ts';

const DROVER = 'drover';

/** The board that needs no account: it lives in Drover's own Redis. */
export class LocalBoard implements BuiltInBoard {
  readonly #records: Records;

  constructor({ redis, prefix }: { redis: Redis; prefix: string }) {
    this.#records = new Records(redis, prefix);
  }

  async connect(): Promise<void> {
    await this.#records.now();
  }

  async poll(cursor: string | null, recheck: readonly string[]): Promise<BoardChanges> {
    // Read first, so that a write during this poll has a later stamp and is in the next one.
    const now = await this.#records.now();
    // A cursor that is not a stamp, or is ahead of the clock, came from another board.
    const since = cursor !== null && Number(cursor) <= now ? Number(cursor) : null;
    const [issueIds, commentIds] = await Promise.all(
      since === null
        ? [this.#records.readyIds(), []]
        : [this.#records.changedIds('issues', since, now), this.#records.changedIds('comments', since, now)],
    );
    const records = await this.#records.issues([...new Set([...issueIds, ...recheck])]);
    const present = new Set(records.map((record) => record.id));
    return {
      issues: await Promise.all(records.map((record) => this.#toIssue(record))),
      comments: (await this.#records.comments(commentIds)).map(toComment),
      gone: recheck.filter((id) => !present.has(id)),
      cursor: String(now),
    };
  }

  async issue(id: string): Promise<Issue | null> {
    const [record] = await this.#records.issues([id]);
    return record === undefined ? null : this.#toIssue(record);
  }

  /** Its issues are in the store, and are lost with it. */
  async issuesWithComment(): Promise<Issue[]> {
    return [];
  }

  async comments(issueId: string): Promise<Comment[]> {
    const thread = await this.#records.thread(issueId);
    return thread.filter((comment) => comment.author !== DROVER).map(toComment);
  }

  async relatives(issueId: string): Promise<Relative[]> {
    const [record] = await this.#records.issues([issueId]);
    const blockers = await this.#records.issues(record?.blockerIds ?? []);
    return blockers.map(({ identifier, title, description }) => ({
      relation: 'blocker',
      identifier,
      title,
      description,
    }));
  }

  /** It takes no uploads. */
  async upload(): Promise<null> {
    return null;
  }

  /** Only the holder of Drover's token can edit this board. */
  async lastMover(issueId: string): Promise<Person | null> {
    return (await this.#exists(issueId)) ? OPERATOR : null;
  }

  async ensureColumn(issueId: string, column: string, from?: string): Promise<Issue> {
    await this.#mustExist(issueId);
    return this.#toIssue(
      await this.#records.saveIssue(issueId, { column: columnNamed(column) }, from && columnNamed(from)),
    );
  }

  async ensureComment(issueId: string, key: string, body: string): Promise<void> {
    await this.#mustExist(issueId);
    await this.#records.saveComment({ id: idFor(issueId, key), issueId, author: DROVER, body }, { reported: false });
  }

  async ensureReceipt(issueId: string, commentId: string): Promise<void> {
    const [comment] = await this.#records.comments([commentId]);
    if (comment?.issueId === issueId) await this.#records.markReceived(commentId);
  }

  async ensureLink(issueId: string, link: { url: string; title: string }): Promise<void> {
    await this.#mustExist(issueId);
    await this.#records.saveLink(issueId, link.url, link.title);
  }

  async ensureFollowUp(
    issueId: string,
    key: string,
    fields: Pick<Issue, 'title' | 'description'> & Partial<Pick<Issue, 'labels'>>,
    columns: Columns,
  ): Promise<Issue> {
    const id = idFor(issueId, key);
    const column = BUILT_IN_COLUMN_NAMES.find((name) => !hasRole(name, columns));
    return (await this.issue(id)) ?? this.#toIssue(await this.#add(id, { ...fields, column }));
  }

  async cards(): Promise<Card[]> {
    const records = await this.#records.issues(await this.#records.allIds());
    return Promise.all(records.sort((a, b) => a.createdAt - b.createdAt).map((record) => this.#toCard(record)));
  }

  async card(identifier: string): Promise<Card | null> {
    const id = await this.#records.idOf(identifier);
    const [record] = id === null ? [] : await this.#records.issues([id]);
    return record === undefined ? null : this.#toCard(record);
  }

  async create(fields: Pick<IssueFields, 'title'> & Partial<IssueFields>): Promise<Card> {
    // Random, so that after Redis is wiped a new DRV-1 is not mistaken for the old one.
    return this.#toCard(await this.#add(randomUUID(), fields));
  }

  async update(identifier: string, fields: Partial<IssueFields>): Promise<Card | null> {
    const id = await this.#records.idOf(identifier);
    if (id === null) return null;
    return this.#toCard(await this.#records.saveIssue(id, await this.#toStored(id, fields)));
  }

  async addComment(identifier: string, body: string): Promise<CardComment | null> {
    const issueId = await this.#records.idOf(identifier);
    if (issueId === null) return null;
    const comment = { id: randomUUID(), issueId, author: OPERATOR.name, body };
    return toCardComment(await this.#records.saveComment(comment, { reported: true }));
  }

  async #add(id: string, fields: Pick<IssueFields, 'title'> & Partial<IssueFields>): Promise<IssueRecord> {
    const { title, description = '', column = 'Backlog', labels = [], priority = null, blockedBy = [] } = fields;
    return this.#records.saveIssue(
      id,
      await this.#toStored(id, { title, description, column, labels, priority, blockedBy }),
    );
  }

  async #exists(id: string): Promise<boolean> {
    return (await this.#records.issues([id])).length > 0;
  }

  async #mustExist(id: string): Promise<void> {
    if (!(await this.#exists(id))) throw new Refusal('The issue is not on the built-in board.', 'Create it again.');
  }

  async #toStored(id: string, fields: Partial<IssueFields>): Promise<Partial<StoredFields>> {
    const { title, description, column, labels, priority, blockedBy } = fields;
    const blockerIds = blockedBy && (await Promise.all(blockedBy.map((identifier) => this.#blockerId(id, identifier))));
    return {
      title,
      description,
      column: column === undefined ? undefined : columnNamed(column),
      labels,
      priority,
      blockerIds: blockerIds && [...new Set(blockerIds)],
    };
  }

  async #blockerId(blockedId: string, identifier: string): Promise<string> {
    const id = await this.#records.idOf(identifier);
    if (id === null) {
      throw new Refusal(`There is no issue "${identifier}" to be blocked by.`, 'Name an issue that is on the board.');
    }
    if (id === blockedId) throw new Refusal(`${identifier} cannot block itself.`, 'Name a different issue.');
    return id;
  }

  async #toIssue(record: IssueRecord): Promise<Issue> {
    return toIssue(record, await this.#records.issues(record.blockerIds));
  }

  async #toCard(record: IssueRecord): Promise<Card> {
    const [blockers, links, thread] = await Promise.all([
      this.#records.issues(record.blockerIds),
      this.#records.links(record.id),
      this.#records.thread(record.id),
    ]);
    return {
      ...toIssue(record, blockers),
      blockedBy: blockers.map((blocker) => blocker.identifier),
      links,
      comments: thread.map(toCardComment),
    };
  }
}

function idFor(issueId: string, key: string): string {
  return createHash('sha256').update(`${issueId}:${key}`).digest('hex').slice(0, 32);
}

function columnNamed(name: string): string {
  const column = BUILT_IN_COLUMN_NAMES.find((known) => sameName(known, name));
  if (column !== undefined) return column;
  throw new Refusal(
    `The built-in board has no column "${name}". ${suggest(name, BUILT_IN_COLUMN_NAMES)}`,
    'Use one of those columns.',
  );
}

function closedBy(column: string): Issue['closed'] {
  if (column === BUILT_IN_COLUMNS.done) return 'done';
  return column === BUILT_IN_COLUMNS.canceled ? 'canceled' : null;
}

function toIssue({ blockerIds, ...fields }: IssueRecord, blockers: IssueRecord[]): Issue {
  return {
    ...fields,
    url: null,
    closed: closedBy(fields.column),
    blockers: blockers
      .filter(({ column }) => closedBy(column) === null)
      .map(({ id, identifier }) => ({ id, identifier })),
  };
}

function toComment({ id, issueId, body, createdAt }: CommentRecord): Comment {
  return { id, issueId, author: OPERATOR, body, repliesToDrover: false, createdAt };
}

function toCardComment({ id, author, body, createdAt, received }: CommentRecord): CardComment {
  return { id, author, body, createdAt, received };
}
