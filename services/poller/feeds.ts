import { messageOf } from '../../core/errors.ts';
import { WATCH_BATCH } from '../../core/ports/forge.ts';
import type { PullToWatch } from '../../core/ports/store.ts';
import type { Announcement, Topic } from '../../core/ports/webhooks.ts';
import type { ControlParts } from '../control-parts.ts';
import { type Occasion, Pace } from './pace.ts';
import { pollBoard, type Report } from './poll-board.ts';
import { pollForge } from './poll-forge.ts';
import type { Sources } from './sources.ts';

const RECHECK_BATCH = 50;

/** The board, or all the forges. Its methods are never called while another is at work. */
export abstract class Feed {
  protected readonly parts: ControlParts;
  protected readonly paces = new Map<string, Pace>();
  readonly #sources: Sources;

  constructor(parts: ControlParts, sources: Sources) {
    this.parts = parts;
    this.#sources = sources;
  }

  /** Polls the next batch of the rotation. Sources whose webhooks work are mostly left out, unless it `isUrgent`. */
  abstract poll(isUrgent: boolean): Promise<void>;
  /** Reads what webhooks have named, as far as that is due. */
  abstract look(): Promise<void>;

  hear(announcement: Announcement): void {
    this.paceOf(announcement.source).hear(announcement);
  }

  /** On `clock.awake`. */
  get nextLookAt(): number {
    return Math.min(...[...this.paces.values()].map((pace) => pace.nextLookAt));
  }

  /** Under new settings, webhooks have to prove themselves again. */
  forgetWebhooks(): void {
    this.paces.clear();
  }

  protected paceOf(source: string): Pace {
    const pace = this.paces.get(source) ?? new Pace(this.parts, source);
    this.paces.set(source, pace);
    return pace;
  }

  /** Saves what `read` reports, and tells the source's pace what was new. */
  protected async record(source: string, occasion: Occasion, read: (report: Report) => Promise<void>): Promise<void> {
    const { store, queue } = this.parts;
    const changed: Topic[] = [];
    const report: Report = async (taskId, observation) => {
      if (!(await store.observe(taskId, observation))) return;
      changed.push(observation.pull ? `pull:${observation.pull.number}` : `issue:${taskId}`);
      await queue.wake(taskId);
    };
    const pace = this.paceOf(source);
    if (await this.#sources.poll(source, () => read(report))) pace.noteChanges(changed, occasion);
    else pace.noteFailure();
  }
}

export class BoardFeed extends Feed {
  async poll(isUrgent: boolean): Promise<void> {
    const pace = this.paceOf('board');
    if (pace.isResting() && !isUrgent) return;
    pace.notePoll();
    await this.#read('poll', await this.parts.store.nextToRecheck(RECHECK_BATCH));
  }

  async look(): Promise<void> {
    const subjects = await this.paceOf('board').nextLook((due) => this.#issuesBehind(due), RECHECK_BATCH);
    if (subjects.length > 0)
      await this.#read(
        'look',
        subjects.map((subject) => subject.slice('issue:'.length)),
      );
  }

  #read(occasion: Occasion, recheck: string[]): Promise<void> {
    return this.record('board', occasion, (report) => pollBoard(this.parts, recheck, report));
  }

  async #issuesBehind(topics: Topic[]): Promise<Map<Topic, Topic[]>> {
    const isIssue = (topic: Topic) => topic.startsWith('issue:');
    const live = topics.every(isIssue) ? [] : await this.parts.store.liveIssues();
    const blockedBy = (topic: Topic) =>
      live.filter(({ blockers }) => blockers.some(({ id }) => topic === `blocker:${id}`));
    return new Map(
      topics.map((topic) => [topic, isIssue(topic) ? [topic] : blockedBy(topic).map(({ id }): Topic => `issue:${id}`)]),
    );
  }
}

export class ForgeFeed extends Feed {
  async poll(isUrgent: boolean): Promise<void> {
    const resting = [...this.paces].filter(([, pace]) => pace.isResting() && !isUrgent).map(([repoUrl]) => repoUrl);
    const batch = await this.parts.store.nextToWatch(WATCH_BATCH, resting);
    for (const repoUrl of new Set(batch.map((pull) => pull.repoUrl))) {
      this.paceOf(repoUrl).notePoll();
      await this.#read(repoUrl, 'poll', batch);
    }
  }

  async look(): Promise<void> {
    for (const [repoUrl, pace] of this.paces) {
      let watched: PullToWatch[] = [];
      const subjects = await pace.nextLook(async (due) => {
        watched = (await this.parts.store.watchedPulls()).filter((pull) => pull.repoUrl === repoUrl);
        return pullsBehind(due, watched);
      }, WATCH_BATCH);
      const named = watched.filter(({ number }) => subjects.includes(`pull:${number}`));
      if (named.length > 0) await this.#read(repoUrl, 'look', named);
    }
  }

  #read(repoUrl: string, occasion: Occasion, pulls: PullToWatch[]): Promise<void> {
    const { outside, log } = this.parts;
    const own = pulls.filter((pull) => pull.repoUrl === repoUrl);
    return this.record(repoUrl, occasion, async (report) => {
      for (const error of await pollForge(outside.forge(repoUrl), own, report))
        log.warn({ source: repoUrl }, `A pull request could not be read: ${messageOf(error)}`);
    });
  }
}

function pullsBehind(topics: Topic[], watched: PullToWatch[]): Map<Topic, Topic[]> {
  const subjectsOf = new Map<Topic, Topic[]>(topics.map((topic) => [topic, []]));
  for (const { number, last } of watched) {
    const commits = last ? [last.headSha, last.baseSha].map((sha): Topic => `commit:${sha}`) : [];
    for (const topic of [`pull:${number}` as const, ...commits]) subjectsOf.get(topic)?.push(`pull:${number}`);
  }
  return subjectsOf;
}
