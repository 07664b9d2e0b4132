import { Refusal } from '../../../core/errors.ts';
import type { Account, Columns, Comment, Issue, Person, Relative } from '../../../core/issue.ts';
import type { BoardChanges, RemoteBoard, Scratch } from '../../../core/ports/board.ts';
import type { RateBudget } from '../../../core/ports/rate-budget.ts';
import type { TokenSource } from '../../credentials/token-source.ts';
import { isRejection } from '../../github/failures.ts';
import type { GitHubApi, GitHubOptions } from '../../github/github-api.ts';
import { type Deed, provenanceOf, revisedAt } from '../labels/history.ts';
import { descriptionIn } from '../labels/own-comment.ts';
import { priorityOf } from '../labels/priority.ts';
import { type Features, featuresOf } from './features.ts';
import { closedOf, historyOf, type IssueNode, nodesIn, refIn, type Who } from './issue-nodes.ts';
import { type IssueRef, identifierOf, idOf, refOf } from './names.ts';
import { readRelatives } from './relatives.ts';
import { Repository } from './repository.ts';
import { downloadUpload } from './uploads.ts';

export interface BoardOptions<Scope> {
  settings: Scope & { apiUrl: string; columns: Columns; requiredLabels: readonly string[] };
  token: TokenSource;
  isApp: boolean;
  rateBudget: RateBudget;
}

export type NewIssue = Pick<Issue, 'title' | 'description' | 'labels'>;

/** How long the event that says who made a move may take to show. Until then, a poll does not report the move. */
const EVENT_LAG_MS = 15_000;

const UNSEEN_BLOCKER = { id: 'unseen', identifier: 'an issue that Drover cannot see' };

/** What GitHub Issues and GitHub Projects have in common: their cards are issues, which differ in what a column is. */
export abstract class GitHubBoard implements RemoteBoard {
  readonly #connection: Omit<GitHubOptions, 'repo'> & { isApp: boolean };
  readonly #columns: Columns;
  readonly #owner: string;
  readonly #repositories = new Map<string, Repository>();
  #features: Features | undefined;

  constructor({ settings, ...signIn }: BoardOptions<unknown>, owner: string, advice: GitHubOptions['advice']) {
    this.#connection = { ...signIn, apiUrl: settings.apiUrl, advice };
    this.#columns = settings.columns;
    this.#owner = owner;
  }

  abstract connect(): Promise<void>;
  abstract poll(cursor: string | null, recheck: readonly string[]): Promise<BoardChanges>;
  abstract issue(id: string): Promise<Issue | null>;
  abstract ensureColumn(issueId: string, column: string, from?: string): Promise<Issue>;

  /** For what concerns no issue. */
  protected abstract get home(): Repository;
  protected abstract issuesIn(columns: readonly string[]): Promise<Issue[]>;
  /** Files an issue in a column that has no role among `columns`, unless there is one with this key. */
  protected abstract file(repo: string, key: string, fields: NewIssue, columns: Columns): Promise<Issue>;
  /** Null if the board has no repository for a scratch issue but the one that is `offered`, and none is. */
  protected abstract scratchRepo(offered: string | undefined): string | null;

  async account(): Promise<Account> {
    const name = await this.home.people.self();
    return { name, isApp: name.endsWith('[bot]') };
  }

  async issuesWithComment(key: string, columns: readonly string[]): Promise<Issue[]> {
    const found: Issue[] = [];
    for (const issue of await this.issuesIn(columns)) {
      const { repo, number } = this.mustFind(issue.id);
      if (await this.repository(repo).hasOwnComment(number, key)) found.push(issue);
    }
    return found;
  }

  async comments(issueId: string): Promise<Comment[]> {
    const ref = this.find(issueId);
    return ref ? this.repository(ref.repo).comments(ref.number) : [];
  }

  async relatives(issueId: string): Promise<Relative[]> {
    const ref = this.find(issueId);
    return ref ? readRelatives(this.repository(ref.repo), ref.number, await this.features(), this.#owner) : [];
  }

  upload(url: string, maxBytes: number): Promise<Uint8Array | null> {
    return downloadUpload(this.#connection, url, maxBytes);
  }

  async lastMover(issueId: string): Promise<Person | null> {
    return (await this.issue(issueId))?.provenance?.moves.at(-1)?.by ?? null;
  }

  async ensureComment(issueId: string, key: string, body: string): Promise<void> {
    const { repo, number } = this.mustFind(issueId);
    await this.repository(repo).ensureComment(number, key, body);
  }

  async ensureReceipt(issueId: string, commentId: string): Promise<void> {
    const ref = this.find(issueId);
    if (ref && /^\d+$/.test(commentId)) await this.repository(ref.repo).ensureReceipt(Number(commentId));
  }

  /** GitHub shows a pull request on the issue that its body closes, and has no place for other links. */
  async ensureLink(): Promise<void> {}

  async ensureFollowUp(
    issueId: string,
    key: string,
    fields: Omit<NewIssue, 'labels'> & Partial<NewIssue>,
    columns: Columns,
  ): Promise<Issue> {
    const issue = { ...fields, labels: fields.labels ?? [] };
    return this.file(this.mustFind(issueId).repo, `${issueId} ${key}`, issue, columns);
  }

  async fileScratch({ id, repository, ...fields }: Scratch): Promise<Issue> {
    const repo = this.scratchRepo(repository);
    if (repo !== null) return this.file(repo, id, { ...fields, labels: [] }, this.#columns);
    throw new Refusal('There is no repository to file an issue in.', 'List one on GitHub under `repos`.');
  }

  /** Only an administrator may delete an issue. */
  async ensureRemoved(id: string, offered?: string): Promise<void> {
    const repo = this.scratchRepo(offered);
    const repository = repo === null ? null : this.repository(repo);
    const issue = await repository?.findFiled(id);
    if (!repository || !issue) return;
    const mutation = 'mutation DeleteIssue($id: ID!) { deleteIssue(input: { issueId: $id }) { clientMutationId } }';
    await repository.api.graphql(mutation, { id: issue.node_id }).catch(async (error) => {
      if (!isRejection(error, 403)) throw error;
      await repository.setClosed(issue.number, 'canceled');
    });
  }

  protected get api(): GitHubApi {
    return this.home.api;
  }

  protected repository(repo: string): Repository {
    const repository = this.#repositories.get(repo) ?? new Repository({ ...this.#connection, repo });
    this.#repositories.set(repo, repository);
    return repository;
  }

  protected async features(): Promise<Features> {
    this.#features ??= await featuresOf(this.api);
    return this.#features;
  }

  protected find(id: string): IssueRef | null {
    return refOf(id);
  }

  protected mustFind(id: string): IssueRef {
    return this.find(id) ?? noSuchIssue(id);
  }

  protected describe(repo: string, account: Who): Promise<Person> {
    return this.repository(repo).people.describe(account);
  }

  /** Whether a change at this time is so new that its event may be yet to show. */
  protected mayLackEvent(time: number): boolean {
    return Date.now() + this.api.clockLead < time + EVENT_LAG_MS;
  }

  /** All of an issue but its column. `moves` are what put it there, and `changes` those of the board's own events. */
  protected async issueOf(
    ref: IssueRef,
    node: IssueNode,
    moves: readonly Deed<Who>[],
    changes: readonly Deed<Who>[] = [],
  ): Promise<Omit<Issue, 'column'>> {
    const history = historyOf(node);
    const labels = nodesIn(node.labels).map(({ name }) => name);
    const blockers = nodesIn(node.blockedBy)
      .filter(({ state }) => state === 'OPEN')
      .map(refIn)
      .map((blocker) => ({ id: idOf(blocker), identifier: identifierOf(blocker, this.#owner) }));
    const hasUnseen = (node.issueDependenciesSummary?.blockedBy ?? 0) > blockers.length;
    return {
      id: idOf(ref),
      identifier: identifierOf(ref, this.#owner),
      title: node.title,
      description: descriptionIn(node.body),
      url: node.url,
      closed: closedOf(node),
      labels,
      priority: priorityOf(labels),
      blockers: hasUnseen ? [...blockers, UNSEEN_BLOCKER] : blockers,
      createdAt: history.createdAt,
      updatedAt: revisedAt(Date.parse(node.updatedAt), [...history.events, ...changes]),
      closesByKeyword: true,
      provenance: await provenanceOf(history, moves, (account) => this.describe(ref.repo, account)),
    };
  }
}

export function noSuchIssue(id: string): never {
  throw new Refusal(`The board has no issue ${id}.`, 'It may have been deleted or moved elsewhere.');
}
