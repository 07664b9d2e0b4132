import { sameName } from '../../../core/issue.ts';

export const AUTOMATION = 'github-project-automation[bot]';
const STATUSES = ['Backlog', 'Ready', 'In Progress', 'Needs Input', 'In Review', 'Merging', 'Done', 'Canceled'];

/** The issues of the double's repositories, and its one project. Only the main repository has git and pull requests. */
export class Tracker {
  issues = [];
  /** Those of the main repository. */
  labels = ['bug'];
  project = { id: 'PVT_1', number: 7, statuses: [...STATUSES], items: [] };
  /** How far this server's clock is ahead. */
  lead = 0;
  /** While true, new events do not show in timelines. */
  eventsLag = false;
  #hub;

  constructor(hub) {
    this.#hub = hub;
  }

  /** GitHub's times are whole seconds. */
  now() {
    return new Date(Date.now() + this.lead).toISOString().replace(/\.\d+Z$/, 'Z');
  }

  hasRepo(repo) {
    const { settings } = this.#hub;
    return [settings.repo, ...settings.otherRepos].some((each) => sameName(each, repo));
  }

  in(repo) {
    return this.issues.filter((issue) => sameName(issue.repo, repo) && !issue.isDeleted);
  }

  find(repo, number) {
    return this.in(repo).find((issue) => issue.number === Number(number));
  }

  urlOf({ repo, number }) {
    return `${this.#hub.settings.origin}/${repo}/issues/${number}`;
  }

  open({ repo = this.#hub.settings.repo, title, body = '', labels = [], by, blockedBy = [], parent = null }) {
    const lists = { labels: [], events: [], edits: [], comments: [] };
    const [number, createdAt] = [this.#hub.nextNumber(repo), this.now()];
    const issue = { id: `I_${this.#hub.nextId()}`, repo, number, title, body, by, closed: null, blockedBy, parent };
    this.issues.push(Object.assign(issue, lists, { createdAt, updatedAt: createdAt }));
    for (const name of labels) this.label(issue, name, by);
    return issue;
  }

  label(issue, wanted, by) {
    const name = this.labels.find((each) => sameName(each, wanted)) ?? wanted;
    if (!this.labels.includes(name)) this.labels.push(name);
    if (issue.labels.includes(name)) return;
    issue.labels.push(name);
    this.#record(issue, 'LabeledEvent', by, { label: { name } });
  }

  /** Returns whether the issue had it. */
  unlabel(issue, unwanted, by) {
    const name = issue.labels.find((each) => sameName(each, unwanted));
    issue.labels = issue.labels.filter((each) => each !== name);
    if (name) this.#record(issue, 'UnlabeledEvent', by, { label: { name } });
    return name !== undefined;
  }

  /** `reason` is `completed`, `not_planned` or `duplicate`, or null to reopen it. */
  setClosed(issue, reason, by) {
    if (issue.closed === reason) return;
    issue.closed = reason;
    this.#record(issue, reason ? 'ClosedEvent' : 'ReopenedEvent', by);
  }

  edit(issue, { title, body }, by) {
    if (title !== undefined) {
      issue.title = title;
      this.#record(issue, 'RenamedTitleEvent', by, { currentTitle: title });
    }
    if (body === undefined) return;
    // The first edit also puts the original in the history.
    if (issue.edits.length === 0) issue.edits.push({ by: issue.by, at: issue.createdAt });
    issue.edits.push({ by, at: this.now() });
    Object.assign(issue, { body, updatedAt: this.now() });
  }

  comment(issue, by, body) {
    issue.updatedAt = this.now();
    const comment = { id: this.#hub.nextId(), by, body, createdAt: issue.updatedAt, updatedAt: issue.updatedAt };
    issue.comments.push({ ...comment, reactions: [] });
    return comment;
  }

  /** Its issue is not updated. */
  editComment(comment, body) {
    Object.assign(comment, { body, updatedAt: this.now() });
  }

  commentWithId(id) {
    const issue = this.issues.find(({ comments }) => comments.some((each) => each.id === Number(id)));
    return issue && { issue, comment: issue.comments.find((each) => each.id === Number(id)) };
  }

  /** A pull request that says "Closes" and an issue's address has been merged. */
  closeBy({ body }, by) {
    const addresses = [...body.matchAll(/^Closes (\S+)$/gm)].map(([, address]) => address);
    for (const issue of this.issues) if (addresses.includes(this.urlOf(issue))) this.setClosed(issue, 'completed', by);
  }

  itemOf(issue) {
    return this.project.items.find((item) => item.issue === issue);
  }

  /** `type` is `Issue`, `DraftIssue`, `PullRequest`, or `Redacted` for what the token may not see. */
  addItem(type, issue = null) {
    const item = { id: `PVTI_${this.#hub.nextId()}`, type, issue, status: null, updatedAt: this.now() };
    this.project.items.push(item);
    return item;
  }

  /** The issue is not updated. A workflow's move bears the name of whoever set it up. */
  setStatus(item, status, by) {
    Object.assign(item, { status, statusAt: this.now(), updatedAt: this.now() });
    const wasAutomated = by === AUTOMATION;
    const fields = { status, wasAutomated, project: { id: this.project.id } };
    item.issue?.events.push(this.#event('ProjectV2ItemStatusChangedEvent', wasAutomated ? 'owner' : by, fields));
  }

  #record(issue, type, by, fields) {
    issue.events.push(this.#event(type, by, fields));
    issue.updatedAt = this.now();
  }

  #event(__typename, by, fields) {
    return { __typename, by, createdAt: this.now(), isLate: this.eventsLag, ...fields };
  }
}
