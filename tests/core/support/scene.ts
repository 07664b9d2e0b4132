import { failed } from '../../../core/run/outcome.ts';
import { statusKey } from '../../../core/task/effect.ts';
import { standingOf } from '../../../core/text/standing.ts';
import { ADA, workflowWith } from './fixtures.ts';
import { Simulation } from './simulation.ts';

export const QUESTION = { kind: 'asked', question: 'Which one?' };
export const FAILURE = failed('clone_failed', 'The clone failed.', 'Check the address.');
export const APPROVAL = { kind: 'needs_approval', requests: [{ grant: 'g1', action: 'change', subject: 'ci.yml' }] };

/** A simulation in which Drover catches up after each thing that a person or the agent does. */
export class Scene extends Simulation {
  /** The phase and the reason code, as in `waiting: question`. */
  get standing() {
    const { phase } = this.task.state;
    const { code } = standingOf(this.task, this.store.load(), this.workflow.settings);
    return code === phase ? phase : `${phase}: ${code}`;
  }

  get column() {
    return this.board.card.column;
  }

  get status() {
    return this.board.written.get(statusKey(this.task.mark));
  }

  get notices() {
    return [...this.board.written].filter(([key]) => key !== statusKey(this.task.mark)).map(([, body]) => body);
  }

  get specs() {
    return this.store.runs.map(({ spec }) => spec);
  }

  /** All that the agent has read or will. */
  get told() {
    return [...this.read, ...this.store.inbox].map(({ text }) => text).join('\n');
  }

  async after(action) {
    action(this);
    await this.pass();
    return this;
  }

  move(column, by = ADA) {
    return this.after(() => this.board.move(column, by));
  }

  say(body, options) {
    return this.after(() => this.board.comment(body, options));
  }

  finish(outcome, report) {
    return this.after(() => this.endRun(outcome, report));
  }

  reload(frontMatter) {
    this.workflow = workflowWith(frontMatter);
    return this.after(() => this.decide());
  }

  /** Spends `spend`, and ends the run for want of `need`. */
  overspend(spend, need) {
    this.store.spent = { issue: spend, day: spend };
    return this.finish({ kind: 'over_budget', need });
  }
}

export function queued(frontMatter, skew) {
  return new Scene(frontMatter, skew).move('Ready');
}

export async function running(frontMatter, skew) {
  return (await queued(frontMatter, skew)).after((scene) => scene.work());
}

export async function waiting(outcome, frontMatter) {
  return (await running(frontMatter)).finish(outcome);
}

export async function inReview(frontMatter, skew) {
  return (await running(frontMatter, skew)).finish();
}

/** The forge does not allow the merge yet. */
export async function merging(frontMatter) {
  const scene = await inReview(frontMatter);
  scene.forge.verdict = { kind: 'blocked', why: 'It needs a review.' };
  return scene.move('Merging');
}
