import type { Redis } from 'ioredis';
import { messageOf, Outage } from '../../../core/errors.ts';
import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import type { Card, CardComment, IssueFields } from '../../../core/ports/board.ts';
import { SAVE_COMMENT, SAVE_ISSUE } from './scripts.ts';

export interface StoredFields extends Omit<IssueFields, 'blockedBy'> {
  blockerIds: string[];
}

export interface IssueRecord extends StoredFields {
  id: string;
  identifier: string;
  createdAt: number;
  updatedAt: number;
}

export interface CommentRecord extends CardComment {
  issueId: string;
}

/**
 * The built-in board's data in Redis. Issues and comments are hashes of JSON values, so that writers of different
 * fields do not undo each other. Nothing is ever deleted, so a record that was seen to exist still does.
 */
export class Records {
  readonly #redis: Redis;
  readonly #prefix: string;

  constructor(redis: Redis, prefix: string) {
    this.#redis = redis;
    this.#prefix = `${prefix}:board`;
  }

  /** The stamp of the latest write. */
  async now(): Promise<number> {
    return Number(await orOutage(this.#redis.get(this.#key('clock'))));
  }

  idOf(identifier: string): Promise<string | null> {
    return orOutage(this.#redis.hget(this.#key('identifiers'), identifier.trim().toUpperCase()));
  }

  allIds(): Promise<string[]> {
    return orOutage(this.#redis.hvals(this.#key('identifiers')));
  }

  readyIds(): Promise<string[]> {
    return orOutage(this.#redis.smembers(this.#key('ready')));
  }

  /** Oldest change first. */
  changedIds(feed: 'issues' | 'comments', after: number, upTo: number): Promise<string[]> {
    return orOutage(this.#redis.zrangebyscore(this.#key('changed', feed), `(${after}`, upTo));
  }

  /** Leaves out those that do not exist. */
  issues(ids: readonly string[]): Promise<IssueRecord[]> {
    return this.#read('issue', ids);
  }

  comments(ids: readonly string[]): Promise<CommentRecord[]> {
    return this.#read('comment', ids);
  }

  async thread(issueId: string): Promise<CommentRecord[]> {
    return this.comments(await orOutage(this.#redis.lrange(this.#key('thread', issueId), 0, -1)));
  }

  async links(issueId: string): Promise<Card['links']> {
    const titles = await orOutage(this.#redis.hgetall(this.#key('links', issueId)));
    return Object.entries(titles)
      .map(([url, title]) => ({ url, title }))
      .sort((a, b) => a.url.localeCompare(b.url, 'en', { numeric: true }));
  }

  /** With `onlyIn`, an issue in any other column is left as it is. */
  saveIssue(id: string, fields: Partial<StoredFields>, onlyIn?: string): Promise<IssueRecord> {
    const keys = [this.#key('issue', id), this.#key('identifiers'), this.#key('changed', 'issues'), this.#key('ready')];
    const required = onlyIn ? JSON.stringify(onlyIn) : '';
    return this.#save(SAVE_ISSUE, keys, [id, JSON.stringify(BUILT_IN_COLUMNS.ready), required, ...encode(fields)]);
  }

  saveComment(
    { id, ...fields }: Pick<CommentRecord, 'id' | 'issueId' | 'author' | 'body'>,
    { reported }: { reported: boolean },
  ): Promise<CommentRecord> {
    const keys = [this.#key('comment', id), this.#key('thread', fields.issueId), this.#key('changed', 'comments')];
    return this.#save(SAVE_COMMENT, keys, [id, String(reported), ...encode(fields)]);
  }

  async markReceived(commentId: string): Promise<void> {
    await orOutage(this.#redis.hset(this.#key('comment', commentId), ...encode({ received: true })));
  }

  async saveLink(issueId: string, url: string, title: string): Promise<void> {
    await orOutage(this.#redis.hset(this.#key('links', issueId), url, title));
  }

  async #read<Stored>(kind: string, ids: readonly string[]): Promise<Stored[]> {
    const hashes = await orOutage(Promise.all(ids.map((id) => this.#redis.hgetall(this.#key(kind, id)))));
    return hashes
      .map((hash) => Object.entries(hash))
      .filter((entries) => entries.length > 0)
      .map((entries) => decode<Stored>(entries));
  }

  async #save<Stored>(script: string, keys: string[], args: string[]): Promise<Stored> {
    const allKeys = [this.#key('clock'), ...keys];
    const flat = (await orOutage(this.#redis.eval(script, allKeys.length, ...allKeys, ...args))) as string[];
    return decode(flat.flatMap((name, index) => (index % 2 === 0 ? [[name, String(flat[index + 1])] as const] : [])));
  }

  #key(...parts: string[]): string {
    return [this.#prefix, ...parts].join(':');
  }
}

function encode(fields: object): string[] {
  return Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [name, JSON.stringify(value)]));
}

function decode<Stored>(entries: (readonly [string, string])[]): Stored {
  return Object.fromEntries(entries.map(([name, value]) => [name, JSON.parse(value)])) as Stored;
}

async function orOutage<Result>(command: Promise<Result>): Promise<Result> {
  try {
    return await command;
  } catch (error) {
    throw new Outage('Redis', messageOf(error), { cause: error });
  }
}
