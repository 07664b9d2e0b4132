import { ADA, ISSUE } from './fixtures.ts';

/** One card. Its clock is the caller's, which need not be Drover's. */
export class SimulatedBoard {
  card = ISSUE;
  mover = null;
  /** People's comments, and Drover's by key. */
  comments = [];
  written = new Map();
  statusEdits = 0;
  receipts = [];
  /** `by` is null for Drover. */
  moves = [];

  constructor(clock) {
    this.clock = clock;
  }

  edit(fields) {
    this.card = { ...this.card, ...fields, updatedAt: this.clock() };
  }

  move(column, by) {
    if (column === this.card.column) return;
    this.moves.push({ from: this.card.column, to: column, by });
    this.mover = by;
    this.edit({ column });
  }

  comment(body, { author = ADA, repliesToDrover = false } = {}) {
    const id = `c${this.comments.length}`;
    this.comments.push({ id, issueId: this.card.id, author, body, repliesToDrover, createdAt: this.clock() });
  }

  issue() {
    return this.card;
  }

  ensureColumn(_issueId, column) {
    this.move(column, null);
    return this.card;
  }

  ensureComment(_issueId, key, body) {
    if (key.startsWith('status-')) this.statusEdits++;
    this.written.set(key, body);
  }

  ensureReceipt(_issueId, commentId) {
    this.receipts.push(commentId);
  }

  ensureLink() {}
}

/** One repository, in which the task's branch has at most one open pull request. */
export class SimulatedForge {
  head = null;
  pushes = 0;
  pull = null;
  section = null;
  feedback = [];
  replies = new Map();
  reviewers = [];
  mergeRequests = [];
  /** What a merge of the right head comes to. */
  verdict = { kind: 'merged' };

  push() {
    this.head = `${++this.pushes}`.padEnd(7, 'f');
    this.change({ headSha: this.head, conflicted: false, failures: [] });
    return this.head;
  }

  /** Only an open pull request changes. */
  change(fields) {
    if (this.pull?.state === 'open') this.pull = { ...this.pull, ...fields };
  }

  reopen() {
    if (this.pull?.state === 'closed') this.pull = { ...this.pull, state: 'open', headSha: this.head };
  }

  failCi(failsOnBase = false) {
    this.change({ failures: [{ name: 'build', step: 'Compile', url: null, log: 'error TS2322', failsOnBase }] });
  }

  say(body, fields = {}) {
    const kind = fields.verdict ? { kind: 'review', comments: [] } : { kind: 'comment' };
    this.feedback.push({ id: `f${this.feedback.length}`, author: ADA, body, createdAt: 0, ...kind, ...fields });
  }

  ensurePullRequest({ section, draft }) {
    if (this.pull?.state !== 'open') {
      const number = (this.pull?.number ?? 0) + 1;
      const url = `https://forge.example/pull/${number}`;
      this.pull = { number, url, state: 'open', headSha: this.head, conflicted: false, failures: [], draft };
    }
    this.section = section;
    return this.pull;
  }

  ensureSection(_number, section) {
    this.section = section;
  }

  ensureReply(_number, { key, ...reply }) {
    this.replies.set(key, reply);
  }

  ensureReviewRequested(_number, handles) {
    this.reviewers.push(...handles);
  }

  ensureMerged(number, headSha, wasQueued) {
    this.mergeRequests.push({ headSha, wasQueued });
    if (number !== this.pull.number || this.pull.state === 'closed') return { kind: 'blocked', why: 'It is closed.' };
    if (this.pull.state === 'merged') return { kind: 'merged' };
    if (headSha !== this.pull.headSha) return { kind: 'head_moved' };
    if (this.pull.conflicted) return { kind: 'blocked', why: 'It conflicts.' };
    if (this.verdict.kind === 'merged') this.change({ state: 'merged' });
    return this.verdict;
  }

  ensureClosed(number) {
    if (number === this.pull.number) this.change({ state: 'closed' });
  }
}
