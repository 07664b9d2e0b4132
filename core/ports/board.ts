import type { Account, Columns, Comment, Issue, Person, Relative } from '../issue.ts';
import type { Sessions } from './sessions.ts';

export interface BoardChanges {
  /** May repeat issues from earlier polls. Those in `recheck` are here or in `gone`, unless the board cannot yet tell. */
  issues: Issue[];
  /** New and edited comments, oldest first. May repeat earlier ones. */
  comments: Comment[];
  /** Ids from `recheck` that were deleted or have left the board's scope. */
  gone: string[];
  cursor: string;
}

/**
 * A project board. Every method throws an `Outage` or a `Refusal` when it fails, and every write names an end
 * state, so it is safe to repeat after a lost reply. Reads never return Drover's own comments.
 */
export interface Board {
  /** Where the board has agent sessions. Polls then bring their signals too, with each one's issue if it is on the board. */
  readonly sessions?: Sessions;
  /** Checks the credentials, scope and column names. Throws a `Misconfiguration` that lists the valid choices. */
  connect(): Promise<void>;
  /** Where a column is only a label, `connect` does not insist on it. These are the ones that do not exist yet. */
  missingColumns?(): Promise<string[]>;
  createColumn?(name: string): Promise<void>;
  /**
   * What changed since `cursor`, plus the present state of at most 50 issues to `recheck`. With no cursor it gives
   * the issues in the ready column. When little changed it costs next to nothing, however large the board. One
   * that has to be scanned may put that off to keep within its rate limit, and then gives the same cursor back.
   */
  poll(cursor: string | null, recheck: readonly string[]): Promise<BoardChanges>;
  /** Null when the issue is gone. */
  issue(id: string): Promise<Issue | null>;
  /** For a store that has lost its data: the issues in these columns that have Drover's comment with this key. */
  issuesWithComment(key: string, columns: readonly string[]): Promise<Issue[]>;
  /** The whole thread, oldest first. */
  comments(issueId: string): Promise<Comment[]>;
  /** The parent, and then the blockers, finished or not. */
  relatives(issueId: string): Promise<Relative[]>;
  /**
   * A file that was uploaded to the board. Null, with no request made, for an address anywhere else: an issue's text
   * must not send the board's key, or Drover itself, where it likes. Throws a `Refusal` past `maxBytes`.
   */
  upload(url: string, maxBytes: number): Promise<Uint8Array | null>;
  /** Who put the card in its present column, or null when the board cannot tell. */
  lastMover(issueId: string): Promise<Person | null>;
  /**
   * Returns the issue as it is afterwards. With `from`, a card that has left that column stays where it is. Where a
   * move takes several writes, a call for the column that the card is in finishes one that was cut short.
   */
  ensureColumn(issueId: string, column: string, from?: string): Promise<Issue>;
  /** Creates the issue's comment with this key, or edits it to have this body. */
  ensureComment(issueId: string, key: string, body: string): Promise<void>;
  /** Shows that a comment was received, where the board has reactions. */
  ensureReceipt(issueId: string, commentId: string): Promise<void>;
  /** Lists the link on the issue, where the board has a place for links. */
  ensureLink(issueId: string, link: { url: string; title: string }): Promise<void>;
  /**
   * Files the issue with this key beside another, in a column that has no role. One that exists stays as it is. Its
   * `labels` are some of those that the other has.
   */
  ensureFollowUp(
    issueId: string,
    key: string,
    fields: Pick<Issue, 'title' | 'description'> & Partial<Pick<Issue, 'labels'>>,
    columns: Columns,
  ): Promise<Issue>;
}

/** An issue that only proves that Drover can write. `repository` is for a board that has several. */
export interface Scratch extends Pick<Issue, 'title' | 'description' | 'repository'> {
  /** A UUID. The caller makes it, and so can remove the issue after a lost reply. It need not become the issue's id. */
  id: string;
}

/** A board that Drover signs in to. */
export interface RemoteBoard extends Board {
  account(): Promise<Account>;
  /** Files it in a column that has no role. */
  fileScratch(scratch: Scratch): Promise<Issue>;
  /** Deletes the scratch issue with this `id` and `repository`, or closes it where Drover may not delete issues. */
  ensureRemoved(id: string, repository?: string): Promise<void>;
}

export interface IssueFields {
  title: string;
  description: string;
  column: string;
  labels: string[];
  priority: number | null;
  /** Identifiers. */
  blockedBy: string[];
}

export interface CardComment {
  id: string;
  /** `drover` for Drover's own. */
  author: string;
  body: string;
  createdAt: number;
  received: boolean;
}

/** An issue on the built-in board, with all that people see on it. */
export interface Card extends Issue {
  /** Identifiers of all its blockers, finished or not. */
  blockedBy: string[];
  links: { url: string; title: string }[];
  comments: CardComment[];
}

/**
 * The built-in board, which people edit through Drover. Identifiers and columns match whatever their case. An
 * unknown column or blocker throws a `Refusal`; an unknown identifier gives null.
 */
export interface BuiltInBoard extends Board {
  /** Oldest first. */
  cards(): Promise<Card[]>;
  card(identifier: string): Promise<Card | null>;
  create(fields: Pick<IssueFields, 'title'> & Partial<IssueFields>): Promise<Card>;
  update(identifier: string, fields: Partial<IssueFields>): Promise<Card | null>;
  /** Adds a comment by the operator. */
  addComment(identifier: string, body: string): Promise<CardComment | null>;
}
