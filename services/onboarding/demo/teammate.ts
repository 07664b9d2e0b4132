import { setTimeout } from 'node:timers/promises';
import { Refusal } from '../../../core/errors.ts';
import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import type { BuiltInBoard, Card } from '../../../core/ports/board.ts';
import type { LocalForge, LocalPullRequest } from '../../../core/ports/forge.ts';
import type { Queue } from '../../../core/ports/queue.ts';
import type { TaskStore } from '../../../core/ports/store.ts';
import type { Task } from '../../../core/task/task.ts';
import { ANSWER, BUG, QUESTION, REVIEW, REVIEWED } from './cards.ts';

const LOOK_MS = 100;

export interface TeammateParts {
  board: BuiltInBoard;
  forge: LocalForge;
  tasks: TaskStore;
  queue: Queue;
  /** Tells the viewer what the teammate does. */
  say(line: string): void;
  signal: AbortSignal;
}

/** Plays the person in the demo, with nothing but the moves, comments and reviews that anyone can make. */
export class Teammate {
  readonly #parts: TeammateParts;

  constructor(parts: TeammateParts) {
    this.#parts = parts;
  }

  /** Takes the first card to a verified pull request. */
  async fixTheBug(): Promise<{ card: Card; pull: LocalPullRequest }> {
    const card = await this.#file(BUG);
    return { card, pull: await this.#pullOnceInReview(card, 1) };
  }

  /** Merges the first card, then answers a question on a second and asks for changes on a third. */
  async playTheRest(bug: Card): Promise<{ card: Card; pull: LocalPullRequest }> {
    const { board, forge, say } = this.#parts;
    say(`moves ${bug.identifier} to ${BUILT_IN_COLUMNS.merging}.`);
    await board.update(bug.identifier, { column: BUILT_IN_COLUMNS.merging });
    await this.#until(bug, (task) => task.state.phase === 'done');

    const question = await this.#file(QUESTION);
    const { state } = await this.#until(question, (task) => isAsking(task) || task.state.phase === 'review');
    if (state.phase === 'waiting') {
      say(`answers: ${ANSWER}`);
      await board.addComment(question.identifier, ANSWER);
      await this.#pullOnceInReview(question, 2);
    }

    const card = await this.#file(REVIEWED);
    const { number } = await this.#pullOnceInReview(card, 1);
    say(`requests changes: ${REVIEW.comments.map(({ path, line, body }) => `${path}:${line}: ${body}`).join(' ')}`);
    await forge.submitReview(number, REVIEW);
    return { card, pull: await this.#pullOnceInReview(card, 2) };
  }

  async #file(fields: typeof BUG): Promise<Card> {
    const card = await this.#parts.board.create({ ...fields, column: BUILT_IN_COLUMNS.ready });
    this.#parts.say(`puts ${card.identifier}, "${card.title}", in ${card.column}.`);
    return card;
  }

  async #pullOnceInReview(card: Card, runs: number): Promise<LocalPullRequest> {
    const { work } = await this.#until(card, (task) => task.state.phase === 'review' && task.runs.length >= runs, runs);
    const pull = work?.pull && (await this.#parts.forge.read(work.pull.number));
    if (!pull) throw new Error(`${card.identifier} is in review with no pull request.`);
    return pull;
  }

  /** Gives up if, by its run number `runs`, the task has come to rest in any other way. */
  async #until(card: Card, isThere: (task: Task) => boolean, runs = 1): Promise<Task> {
    const { tasks, queue, board, signal } = this.#parts;
    await queue.requestPoll();
    for (;;) {
      const task = (await tasks.load(card.id))?.task;
      const isSettled = task && task.effects.length === 0 && task.runs.length >= runs;
      if (isSettled && isThere(task)) return task;
      if (isSettled && ['waiting', 'stopped', 'canceled'].includes(task.state.phase)) {
        const output = (await board.card(card.identifier))?.comments.at(-1)?.body;
        throw new Refusal(`${card.identifier} needs a person, so the demo ends here.`, 'Its last comment is above.', {
          output,
        });
      }
      await setTimeout(LOOK_MS, undefined, { signal });
    }
  }
}

function isAsking({ state }: Task): boolean {
  return state.phase === 'waiting' && state.wait.kind === 'question';
}
