import { Misconfiguration, Refusal } from '../../../core/errors.ts';
import { type Columns, type Comment, hasRole, type Issue, type Person, sameName } from '../../../core/issue.ts';
import type { BoardChanges } from '../../../core/ports/board.ts';
import { suggest } from '../../../support/spelling.ts';
import { unlessRejected } from '../../github/failures.ts';
import { priorityNamed } from '../labels/priority.ts';
import { PROJECT_ADVICE } from './advice.ts';
import { cursorAt, sinceOf } from './cursor.ts';
import { type BoardOptions, GitHubBoard, type NewIssue, noSuchIssue } from './github-board.ts';
import { accountOf, refIn, type Who } from './issue-nodes.ts';
import { idOf } from './names.ts';
import { type Item, type ItemDetail, type Layout, NO_STATUS, Project } from './project.ts';
import type { Repository } from './repository.ts';
import { movesOf, statusChanges } from './status-moves.ts';

type Options = BoardOptions<{ owner: string; number: number }>;

/** Only people who can edit a project can move its cards. No list in `permissions.people` can name this one. */
const EDITOR: Who = { login: 'an editor of the project', type: 'Editor' };

/** A project's webhook names a card by its item's id, and not by its issue's. */
const isItemId = (id: string) => /^PVTI_[\w-]+$/.test(id);

/** A project as a board, whose columns are the options of its Status field. */
export class GitHubProjectBoard extends GitHubBoard {
  readonly #settings: Options['settings'];
  readonly #project: Project;
  /** By their issues' ids, as they were last seen. */
  readonly #items = new Map<string, Pick<Item, 'itemId' | 'status'>>();
  /** What the last poll that scanned gave. */
  #polled: Issue[] = [];

  constructor(options: Options) {
    super(options, options.settings.owner, PROJECT_ADVICE);
    this.#settings = options.settings;
    this.#project = new Project(this.api, options.settings);
  }

  async connect(): Promise<void> {
    const layout = await this.#project.layout();
    if (!layout.viewerCanUpdate) {
      throw new Misconfiguration(`The GitHub token may not change the ${this.#project.name}.`, PROJECT_ADVICE.token);
    }
    for (const column of Object.values(this.#settings.columns)) this.#optionFor(layout, column, Misconfiguration);
  }

  async poll(cursor: string | null, recheck: readonly string[]): Promise<BoardChanges> {
    const began = Date.now();
    const since = sinceOf(cursor);
    if (cursor !== null && since !== null && !this.#project.pace.allows(began + this.api.clockLead)) {
      // Comments cost nothing to look for, so steering stays prompt while the scan rests.
      const announced = await this.#announced(recheck.filter(isItemId));
      this.#polled = this.#polled.filter(({ id }) => !announced.some((issue) => issue.id === id));
      const issues = [...this.#polled.filter(({ id }) => recheck.includes(id)), ...announced];
      return { issues, comments: await this.#commentsSince(since, recheck), gone: [], cursor };
    }
    const isWanted = ({ status, updatedAt }: Item) =>
      since === null ? sameName(status, this.#settings.columns.ready) : updatedAt >= since;
    const wanted = (await this.#scan()).filter(isWanted).map(({ issueId }) => issueId);
    const ids = [...new Set([...wanted, ...recheck])];
    const details = await this.#details(ids);

    this.#polled = await this.#settled(details);
    return {
      issues: this.#polled,
      comments: since === null ? [] : await this.#commentsSince(since, ids),
      gone: recheck.filter((id) => !details.some(({ issueId }) => issueId === id)),
      cursor: cursorAt(began + this.api.clockLead),
    };
  }

  async issue(id: string): Promise<Issue | null> {
    const detail = await this.#detail(id);
    return detail && this.#issueOf(detail);
  }

  async ensureColumn(issueId: string, column: string, from?: string): Promise<Issue> {
    const detail = (await this.#detail(issueId)) ?? noSuchIssue(issueId);
    const before = await this.#issueOf(detail);
    const isThere = sameName(before.column, column);
    if (isThere ? sameName(detail.status, column) : from !== undefined && !sameName(before.column, from)) return before;

    const layout = await this.#project.layout();
    const option = this.#optionFor(layout, column, Refusal);
    // A closed issue is finished whatever its status. It is reopened first, as that may set off a workflow that moves it.
    if (before.closed && !this.#isFinal(column)) {
      const { repo, number } = refIn(detail.node);
      await this.repository(repo).setClosed(number, null);
    }
    await this.#project.setStatus(layout, detail.itemId, option);
    return (await this.issue(issueId)) ?? noSuchIssue(issueId);
  }

  /** A project belongs to no repository, and no request is made for this one. */
  protected get home(): Repository {
    return this.repository(`${this.#settings.owner}/`);
  }

  protected scratchRepo(offered: string | undefined): string | null {
    return offered?.toLowerCase() ?? null;
  }

  protected async issuesIn(columns: readonly string[]): Promise<Issue[]> {
    const items = (await this.#scan()).filter(({ status }) => columns.some((column) => sameName(column, status)));
    const issues: Issue[] = [];
    for (const detail of await this.#details(items.map(({ issueId }) => issueId)))
      issues.push(await this.#issueOf(detail));
    return issues;
  }

  protected async file(repo: string, key: string, fields: NewIssue, columns: Columns): Promise<Issue> {
    const { number, node_id } = await this.repository(repo).ensureFiled(key, fields);
    const id = idOf({ repo, number });
    this.#items.set(id, { itemId: await this.#project.ensureItem(node_id), status: NO_STATUS });
    const issue = (await this.issue(id)) ?? noSuchIssue(id);
    if (issue.column !== NO_STATUS) return issue;
    const parking = (await this.#project.layout()).field.options.find(({ name }) => !hasRole(name, columns));
    return parking ? this.ensureColumn(id, parking.name, NO_STATUS) : issue;
  }

  protected override async describe(repo: string, account: Who): Promise<Person> {
    return account === EDITOR
      ? { name: account.login, handles: [], standing: 'member' }
      : super.describe(repo, account);
  }

  #optionFor({ field }: Layout, column: string, Failure: typeof Refusal): string {
    const option = field.options.find(({ name }) => sameName(name, column));
    if (option) return option.id;
    const choices = suggest(
      column,
      field.options.map(({ name }) => name),
    );
    throw new Failure(
      `The Status field of the ${this.#project.name} has no option "${column}". ${choices}`,
      "Correct `tracker.columns`, or add the option in the project's settings.",
    );
  }

  #isFinal(column: string): boolean {
    const { done, canceled } = this.#settings.columns;
    return [done, canceled].some((name) => name !== undefined && sameName(name, column));
  }

  async #scan(): Promise<Item[]> {
    const items = await this.#project.scan();
    for (const item of items) this.#items.set(item.issueId, item);
    return items;
  }

  async #details(issueIds: readonly string[]): Promise<ItemDetail[]> {
    const itemIds = issueIds.flatMap((id) => this.#items.get(id)?.itemId ?? []);
    const details = await this.#project.details(itemIds, await this.features());
    // An issue that was transferred keeps its item, and is another issue.
    return details.filter(({ issueId }) => issueIds.includes(issueId));
  }

  /** It takes a point, where a scan may take dozens. */
  async #announced(itemIds: readonly string[]): Promise<Issue[]> {
    const details = await this.#project.details(itemIds, await this.features());
    for (const { issueId, itemId, status } of details) this.#items.set(issueId, { itemId, status });
    return this.#settled(details);
  }

  async #settled(details: readonly ItemDetail[]): Promise<Issue[]> {
    const issues: Issue[] = [];
    for (const detail of details) if (await this.#isSettled(detail)) issues.push(await this.#issueOf(detail));
    return issues;
  }

  /** Only a scan finds an issue's item, which is a new one if the issue was taken off the project and put back. */
  async #detail(issueId: string): Promise<ItemDetail | null> {
    const [known] = await this.#details([issueId]);
    if (known || !this.find(issueId)) return known ?? null;
    await this.#scan();
    return (await this.#details([issueId]))[0] ?? null;
  }

  /** From the repositories of these issues. */
  async #commentsSince(since: number, issueIds: readonly string[]): Promise<Comment[]> {
    const comments: Comment[] = [];
    for (const repo of new Set(issueIds.flatMap((id) => (this.#items.has(id) && this.find(id)?.repo) || []))) {
      const feed = this.repository(repo).commentsSince(since, (number) => this.#items.has(idOf({ repo, number })));
      comments.push(...((await unlessRejected(feed, 404)) ?? []));
    }
    return comments.sort((a, b) => a.createdAt - b.createdAt);
  }

  /** Whether GitHub has said who moved the card, or is not going to. */
  async #isSettled(detail: ItemDetail): Promise<boolean> {
    if (detail.status === NO_STATUS || !(await this.features()).statusEvents) return true;
    const moves = movesOf(detail, await this.#project.id(), [], null);
    return moves.every(({ by, at }) => by !== null || !this.mayLackEvent(at));
  }

  /** Where no event says who moved the card, it may have been a workflow that a stranger set off by filing the issue. */
  async #unnamedMover({ node }: ItemDetail): Promise<Who | null> {
    const author = accountOf(node.author);
    const isMembers = author !== null && (await this.describe(refIn(node).repo, author)).standing === 'member';
    return node.repository.isPrivate || isMembers ? EDITOR : null;
  }

  async #issueOf(detail: ItemDetail): Promise<Issue> {
    const { columns, requiredLabels } = this.#settings;
    const { node, status } = detail;
    const projectId = await this.#project.id();
    const moves = movesOf(detail, projectId, requiredLabels, await this.#unnamedMover(detail));
    const changes = [...statusChanges(detail, projectId), { by: null, at: detail.updatedAt }];
    const issue = await this.issueOf(refIn(node), node, moves, changes);
    const isStale = issue.closed && hasRole(status, columns) && !this.#isFinal(status);
    return {
      ...issue,
      repository: node.repository.nameWithOwner,
      column: (isStale && issue.closed && columns[issue.closed]) || status,
      priority: priorityNamed(detail.priority) ?? issue.priority,
      blockers: issue.blockers.filter(({ id }) => !this.#isFinal(this.#items.get(id)?.status ?? NO_STATUS)),
    };
  }
}
