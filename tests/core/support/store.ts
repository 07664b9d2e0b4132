import { NO_SPEND } from '../../../core/run/budget.ts';

/** What the task store keeps of one task, by the same rules. */
export class SimulatedStore {
  task = null;
  issue = null;
  gone = false;
  pull = null;
  incoming = [];
  inbox = [];
  /** `{ spec, progress, outcome, isRevoked }`, oldest first. */
  runs = [];
  hasKeptWork = false;
  usage = { inputTokens: 0, outputTokens: 0, usd: 0 };
  spent = { issue: NO_SPEND, day: NO_SPEND };
  dueAt = null;
  wordings = new Set();

  observe(_taskId, { issue, pull, said = [] }) {
    const before = [this.issue, this.pull, this.incoming.length];
    if (issue && issue.updatedAt >= (this.issue?.updatedAt ?? 0)) this.issue = issue;
    this.pull = pull ?? this.pull;
    for (const each of said) {
      const { id, body } = each.comment ?? each.feedback ?? each;
      if (!this.wordings.has(`${id} ${body}`)) this.incoming.push({ ...each, edited: this.wordings.has(id) });
      this.wordings.add(id).add(`${id} ${body}`);
    }
    if ([this.issue, this.pull, this.incoming.length].some((now, index) => now !== before[index])) this.dueAt = 0;
  }

  load() {
    const { task, issue, gone, pull, hasKeptWork, usage, spent, outage = null } = this;
    const { progress = null, outcome = null } = this.runs.find(({ spec }) => spec.id === task?.run?.id) ?? {};
    const [incoming, unread] = [[...this.incoming], this.inbox.length];
    return { task, issue, gone, pull, incoming, unread, progress, outcome, hasKeptWork, usage, spent, outage };
  }

  save({ task, heard, notes, revoke, dispatch, releaseCheckpoint, wakeAt }) {
    this.task = JSON.parse(JSON.stringify(task));
    this.incoming.splice(0, heard);
    this.inbox.push(...notes);
    if (revoke) this.runs.find(({ spec }) => spec.id === revoke).isRevoked = true;
    this.runs = this.runs.filter(({ spec }) => spec.id !== dispatch?.id);
    if (dispatch) this.runs.push({ spec: dispatch, progress: null, outcome: null, isRevoked: false });
    if (releaseCheckpoint) this.hasKeptWork = false;
    this.dueAt = wakeAt;
  }

  get liveRuns() {
    return this.runs.filter(({ outcome, isRevoked }) => !outcome && !isRevoked);
  }
}
