import { App } from './app.ts';
import { gitStore } from './git-store.ts';
import { Limits } from './limits.ts';
import { Tracker } from './tracker.ts';

const PASSING = ['success', 'neutral', 'skipped'];

/** GitHub's times are whole seconds. */
export const timestamp = () => new Date().toISOString().replace(/\.\d+Z$/, 'Z');

/** One repository's state on GitHub, and the rules that REST, GraphQL and people's actions share. */
export class Hub {
  pulls = [];
  checkRuns = [];
  statuses = [];
  /** `signatures` says, by branch, whether its `protection` or a `ruleset` requires them. */
  protection = {
    signatures: {},
    approvals: 0,
    requiredChecks: [],
    mergeQueue: false,
    upToDate: false,
    mergeMethods: null,
  };
  /** While true, pull requests do not notice pushes. */
  lagging = false;
  app = new App();
  limits = new Limits();
  tracker = new Tracker(this);
  /** Whose request is being answered: `owner`, or the app. */
  caller = 'owner';
  #lastId = 1000;

  constructor(repository, settings) {
    this.git = repository && gitStore(repository.path);
    this.settings = settings;
    this.defaultBranch = repository?.base ?? 'main';
    this.permissions = {
      owner: settings.permission,
      reviewer: 'write',
      stranger: 'read',
      triager: 'read',
      'ci[bot]': 'none',
    };
  }

  nextId() {
    return ++this.#lastId;
  }

  /** Issues and pull requests are numbered together. */
  nextNumber(repo) {
    const pulls = repo === this.settings.repo ? this.pulls : [];
    return pulls.length + this.tracker.issues.filter((issue) => issue.repo === repo).length + 1;
  }

  canWrite(login) {
    return ['admin', 'write'].includes(this.permissions[login]);
  }

  pull(number) {
    return this.pulls.find((pull) => pull.number === Number(number));
  }

  urlOf(pull) {
    return `${this.settings.origin}/${this.settings.repo}/pull/${pull.number}`;
  }

  /** Catches up with whatever was pushed to the repository. */
  sync() {
    this.heads = this.git?.heads() ?? new Map();
    for (const pull of this.pulls.filter(({ state }) => state === 'open' && !this.lagging)) {
      const [headSha, baseSha] = [this.heads.get(pull.branch), this.heads.get(pull.base)];
      if (!headSha || !baseSha) this.update(pull, { state: 'closed' });
      else {
        if (headSha !== pull.headSha) this.update(pull, { headSha, queued: false });
        pull.baseSha = baseSha;
        if (this.git.contains(baseSha, headSha)) this.update(pull, { state: 'merged' });
      }
    }
  }

  update(pull, changes = {}) {
    Object.assign(pull, changes, { updatedAt: timestamp() });
    if (pull.state !== 'open') pull.queued = false;
  }

  open({ branch, base = this.defaultBranch, title = branch, body = '', draft = false, by = 'owner' }) {
    const number = this.nextNumber(this.settings.repo);
    const pull = { number, branch, base, title, body, draft, by, state: 'open', queued: false };
    const lists = { requestedReviewers: [], comments: [], reviews: [], inline: [] };
    this.update(pull, { ...lists, headSha: this.heads.get(branch), baseSha: this.heads.get(base) });
    this.pulls.push(pull);
    return pull;
  }

  comment(pull, by, body) {
    const comment = { id: this.nextId(), by, body, createdAt: timestamp() };
    this.update(pull, { comments: [...pull.comments, comment] });
    return comment;
  }

  /** Starts a pending review. Each comment has a `path` and a `line`, or `replyTo`, the id of a thread's root. */
  draftReview(pull, by, body, comments) {
    const review = { id: this.nextId(), by, body, state: 'PENDING', commit: pull.headSha };
    for (const { replyTo, ...comment } of comments) {
      const root = pull.inline.find(({ id }) => id === replyTo);
      const { path, line } = root ?? comment;
      const hunk = root?.hunk ?? this.git.hunk(pull.baseSha, pull.headSha, path, line);
      const createdAt = timestamp();
      pull.inline.push({ id: this.nextId(), review, by, body: comment.body, path, line, hunk, replyTo, createdAt });
    }
    pull.reviews.push(review);
    return review;
  }

  submitReview(pull, review, state) {
    if (review.by === pull.by && state !== 'COMMENTED') throw new Error('An author can only comment in a review.');
    Object.assign(review, { state, submittedAt: timestamp() });
    this.update(pull, { requestedReviewers: pull.requestedReviewers.filter((login) => login !== review.by) });
  }

  /** Whether it conflicts, or null the first time that anyone asks about these two commits. */
  conflicted(pull) {
    const pair = `${pull.baseSha} ${pull.headSha}`;
    const isKnown = pull.judged === pair && pull.state === 'open';
    pull.judged = pair;
    return isKnown ? this.git.conflicts(pull.baseSha, pull.headSha) : null;
  }

  reviewDecision(pull) {
    if (this.protection.approvals === 0) return null;
    const opinions = pull.reviews.filter(({ by, state }) => this.canWrite(by) && !/COMMENTED|PENDING/.test(state));
    const latest = [...new Map(opinions.map(({ by, state }) => [by, state])).values()];
    if (latest.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
    const approvals = latest.filter((state) => state === 'APPROVED').length;
    return approvals >= this.protection.approvals ? 'APPROVED' : 'REVIEW_REQUIRED';
  }

  mergeStateStatus(pull, conflicted) {
    if (conflicted !== false) return conflicted ? 'DIRTY' : 'UNKNOWN';
    if (pull.draft) return 'DRAFT';
    if (this.protection.upToDate && !this.git.contains(pull.headSha, pull.baseSha)) return 'BEHIND';
    const results = [...this.checkRuns, ...this.statuses].filter(({ sha }) => sha === pull.headSha);
    const passed = new Map(results.map((each) => [each.name, PASSING.includes(each.conclusion ?? each.state)]));
    const isReviewed = [null, 'APPROVED'].includes(this.reviewDecision(pull));
    if (!isReviewed || !this.protection.requiredChecks.every((name) => passed.get(name))) return 'BLOCKED';
    return [...passed.values()].every(Boolean) ? 'CLEAN' : 'UNSTABLE';
  }

  /** The status at this instant, as the routes that act see it. */
  trueMergeStateStatus(pull) {
    return this.mergeStateStatus(pull, this.git.conflicts(pull.baseSha, pull.headSha));
  }

  merge(pull, method) {
    const message = `${pull.title} (#${pull.number})`;
    const commit = this.git.merge({ branch: pull.base, base: pull.baseSha, head: pull.headSha, method, message });
    this.update(pull, { state: 'merged' });
    if (pull.base === this.defaultBranch) this.tracker.closeBy(pull, this.caller);
    return commit;
  }
}
