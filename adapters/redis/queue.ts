import { Queue as JobQueue, type Processor, WaitingError, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { type Issue, urgencyRank } from '../../core/issue.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Consumer, Queue } from '../../core/ports/queue.ts';
import type { Announcement } from '../../core/ports/webhooks.ts';
import { untilAccepted } from './health.ts';
import { type Keys, keysFor } from './keys.ts';
import { parseOrNull } from './script.ts';

const WAKES_AT_ONCE = 8;

/** A full worker stops asking for jobs, and would miss a raised limit. The global limit keeps this slot empty. */
const SPARE_SLOTS = 1;

/** A dead worker's job is taken over after the lock and up to two checks. The store counts attempts, not BullMQ. */
const RECOVERY = { lockDuration: 6_000, stalledInterval: 1_000, maxStalledCount: Number.MAX_SAFE_INTEGER };

/** BullMQ's priorities end at 2^21. That leaves each of five ranks room for the hours from 2020 to 2065. */
const HOURS_PER_RANK = 400_000;
const FIRST_HOUR = Date.UTC(2020, 0);

function priorityOf(issue: Pick<Issue, 'priority' | 'createdAt'>): number {
  const hour = Math.floor((issue.createdAt - FIRST_HOUR) / 3_600_000);
  return urgencyRank(issue) * HOURS_PER_RANK + Math.min(Math.max(hour, 1), HOURS_PER_RANK);
}

export class BullQueue implements Queue {
  readonly #redis: Redis;
  readonly #keys: Keys;
  readonly #log: Log;
  readonly #wakes: JobQueue<string>;
  readonly #runs: JobQueue<string>;
  readonly #runWorkers = new Set<Worker<string>>();
  #runLimit = 1;
  #subscriber: Redis | undefined;

  constructor(redis: Redis, prefix: string, log: Log) {
    this.#redis = redis;
    this.#keys = keysFor(prefix);
    this.#log = log;
    this.#wakes = this.#openQueue('reconcile');
    this.#runs = this.#openQueue('run');
  }

  async wake(taskId: string): Promise<void> {
    const deduplication = { id: taskId, keepLastIfActive: true };
    await untilAccepted(this.#redis, () => this.#wakes.add('reconcile', taskId, { deduplication }));
  }

  consumeWakes(reconcile: (taskId: string) => Promise<void>): Consumer {
    return this.#openWorker(this.#wakes, WAKES_AT_ONCE, (job) => reconcile(job.data));
  }

  async dispatch(runId: string, issue: Pick<Issue, 'priority' | 'createdAt'>): Promise<void> {
    const [jobId, priority] = [`run-${runId}`, priorityOf(issue)];
    await untilAccepted(this.#redis, async () => {
      const job = await this.#runs.getJob(jobId);
      if (job) {
        if (job.priority !== priority) await job.changePriority({ priority });
        return;
      }
      // The limit goes with every run, since a Redis that has lost its data would otherwise have none.
      await this.#runs.setGlobalConcurrency(this.#runLimit);
      await this.#runs.add('run', runId, { jobId, priority });
    });
  }

  async setRunLimit(limit: number): Promise<void> {
    this.#runLimit = limit;
    await untilAccepted(this.#redis, () => this.#runs.setGlobalConcurrency(limit));
    for (const worker of this.#runWorkers) worker.concurrency = limit + SPARE_SLOTS;
  }

  consumeRuns(work: (runId: string) => Promise<'finished' | 'unfinished'>): Consumer {
    const worker = this.#openWorker(this.#runs, this.#runLimit + SPARE_SLOTS, async (job, token) => {
      if ((await work(job.data)) === 'finished') return;
      await job.moveToWait(token);
      throw new WaitingError();
    });
    this.#runWorkers.add(worker);
    return worker;
  }

  async requestPoll(announcement?: Announcement): Promise<void> {
    await this.#redis.publish(this.#keys.pollChannel, announcement ? JSON.stringify(announcement) : '');
  }

  async onPollRequested(listener: (announcement: Announcement | null) => void): Promise<void> {
    this.#subscriber ??= this.#redis.duplicate().on('error', (error) => this.#noteError(error));
    this.#subscriber.on('message', (_, message) => listener(parseOrNull(message)));
    await this.#subscriber.subscribe(this.#keys.pollChannel);
  }

  /** Close the consumers first. The Redis client stays open. */
  async close(): Promise<void> {
    this.#subscriber?.disconnect();
    await Promise.all([this.#wakes.close(), this.#runs.close()]);
  }

  #openQueue(name: string): JobQueue<string> {
    const queue = new JobQueue<string>(name, {
      connection: this.#redis,
      prefix: this.#keys.queues,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    return queue.on('error', (error) => this.#noteError(error));
  }

  #openWorker(queue: JobQueue<string>, concurrency: number, process: Processor<string>): Worker<string> {
    const options = { connection: this.#redis, prefix: this.#keys.queues, concurrency, ...RECOVERY };
    return new Worker<string>(queue.name, process, options)
      .on('error', (error) => this.#noteError(error))
      .on('failed', (job, err) =>
        this.#log.error({ err, job: job?.data }, `A ${queue.name} job failed, and will be added again.`),
      );
  }

  /** These are lost connections and lost locks. The first are logged by the client, and the second are expected. */
  #noteError(err: Error): void {
    this.#log.debug({ err }, 'The queue reported an error.');
  }
}
