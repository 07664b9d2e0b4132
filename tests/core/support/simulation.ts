import { decide } from '../../../core/task/decide.ts';
import { mustKnowMover, positionOf } from '../../../core/task/position.ts';
import { settle } from '../../../core/task/settle.ts';
import { pullToWatch } from '../../../core/task/task.ts';
import { perform } from '../../../services/reconciler/perform.ts';
import { workflowWith } from './fixtures.ts';
import { SimulatedBoard, SimulatedForge } from './outside.ts';
import { SimulatedStore } from './store.ts';

const RETRY_MS = 1_000;
const MOST_STEPS = 1_000;

export const REPORT = { summary: 'It works now.', title: null, template: null, replies: [] };

/** One task, with its board, forge, poller, worker and reconciler. Nothing happens until a test makes it. */
export class Simulation {
  now = Date.UTC(2026, 0, 5, 12);
  forge = new SimulatedForge();
  store = new SimulatedStore();
  /** The notes that the agent has taken from the inbox. */
  read = [];
  notifications = [];
  /** Sees each decision once it is saved. */
  onDecision = () => {};

  /** `skew` is how far the board's clock is ahead of Drover's. */
  constructor(frontMatter = {}, skew = 0) {
    this.workflow = workflowWith(frontMatter);
    this.board = new SimulatedBoard(() => ++this.now + skew);
  }

  get task() {
    return this.store.task;
  }

  facts() {
    const record = this.store.load();
    const mover = mustKnowMover(record, this.workflow.settings) ? this.board.mover : null;
    return { ...record, workflow: this.workflow, now: this.now, nonce: 'abc', mover };
  }

  /** Each poll reads now, and returns the way to report what it read, which may be used late, often or never. */
  pollBoard() {
    const issue = this.board.card;
    const said = this.board.comments.map((comment) => ({ source: 'issue', comment }));
    const isTask = this.store.issue || positionOf(issue, this.workflow.settings.tracker) === 'ready';
    return () => isTask && this.store.observe(issue.id, { issue, said });
  }

  pollForge() {
    const { pull, feedback } = this.forge;
    const said = feedback.map((each) => ({ source: 'pull_request', feedback: each }));
    const isWatched = this.task && pull && pullToWatch(this.task)?.number === pull.number;
    return () => isWatched && this.store.observe(null, { pull, said });
  }

  decide() {
    const facts = this.facts();
    const decision = decide(facts);
    this.store.save(decision);
    this.onDecision(facts, decision);
  }

  /** One turn of the reconciler's loop. `fate` is `ok`, `outage`, `reply lost`, `crash` or `refused`. */
  async reconcile(fate = 'ok') {
    if (!this.store.issue) return;
    this.decide();
    const { task, store } = this;
    const effect = task.effects.find(({ service }) => (task.outages[service]?.retryAt ?? 0) <= this.now);
    if (!effect) return;

    const outside = {
      board: () => this.board,
      forge: () => this.forge,
      notify: (text) => this.notifications.push(text),
    };
    const context = { outside, store, tracker: this.workflow.settings.tracker, issueId: store.issue.id, task };
    let result = fate === 'outage' || fate === 'refused' ? null : await perform(effect, context);
    if (fate === 'crash') return;
    if (fate === 'refused') result = { kind: 'refused', message: 'Not permitted.', fix: 'Grant the permission.' };
    else if (fate !== 'ok') result = { kind: 'postponed', message: 'It is down.', retryAt: this.now + RETRY_MS };
    store.save(settle(this.facts(), effect, result));
  }

  /** Polls and reconciles, without faults, until nothing more is due within `ms`. */
  async pass(ms = 5_000) {
    const end = this.now + ms;
    for (let step = 0; step < MOST_STEPS; step++) {
      this.pollBoard()();
      this.pollForge()();
      const { dueAt } = this.store;
      this.now = Math.max(this.now, Math.min(dueAt ?? end, end));
      if (dueAt === null || dueAt > this.now) return;
      await this.reconcile();
    }
    throw new Error(`The task does not come to rest: ${JSON.stringify(this.task)}`);
  }

  /** A worker takes the run, if there is one, and the agent reads its inbox. */
  work(plan = null) {
    const [run] = this.store.liveRuns;
    if (!run) return;
    run.progress = { stage: 'working', plan, outage: null };
    if (run.spec.purpose !== 'verify') this.read.push(...this.store.inbox.splice(0));
    this.store.dueAt = 0;
  }

  /** Ends the run, if there is one. With no outcome given, it does what it was started for. */
  endRun(outcome, report = REPORT) {
    const [run] = this.store.liveRuns;
    if (!run) return;
    if (!run.progress && outcome?.kind !== 'failed') this.work();
    const evidenceOf = (sha) => ({ sha, checks: [{ command: 'npm test', result: 'passed', ms: 1_200 }] });
    const deliver = () => {
      const [previousSha, sha] = [this.forge.head, this.forge.push()];
      const delivery = { sha, previousSha, base: 'main', title: 'Fix it', template: null, evidence: evidenceOf(sha) };
      return { kind: 'delivered', delivery, report };
    };
    const { purpose } = run.spec;
    if (purpose === 'verify' && outcome?.kind !== 'failed') {
      run.outcome =
        outcome?.kind === 'verified' ? outcome : { kind: 'verified', evidence: evidenceOf(this.forge.head) };
    } else run.outcome = outcome ?? (purpose === 'plan' ? { kind: 'planned', plan: 'First a test.' } : deliver());
    this.store.dueAt = 0;
  }
}
