/**
 * Takes issues to review while everything that Drover stands on fails, and then looks for any trace of that.
 * `npm run chaos` sets the seed and the size. The defaults here are the short version.
 *
 * The seed fixes what people say and each target's series of faults. What a fault hits depends on the machine's pace.
 */

import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, it, onTestFailed, onTestFinished } from 'vitest';
import { duration } from '../../core/text/format.ts';
import { containersOf, removeContainer } from '../e2e/crashes/containers.ts';
import { linearAndGitHub } from '../e2e/support/sites.ts';
import { createWorld } from '../e2e/support/world.ts';
import { hasDocker } from '../support/docker.ts';
import { createAgent } from './agent.ts';
import { audit } from './audit.ts';
import { startFaults } from './faults.ts';
import { startFleet } from './fleet.ts';
import { attendTo, createStory } from './people.ts';
import { startPersistentRedis } from './redis.ts';

const SEED = Number(process.env.CHAOS_SEED ?? 1);
const ISSUES = Number(process.env.CHAOS_ISSUES ?? 20);

const RUNS_AT_ONCE = 6;
/** Issues are filed as others reach review, so that the faults meet every stage of an issue's life. */
const OPEN_AT_ONCE = 12;
const TICK_MS = 1_000;
const REPORT_MS = 15_000;
/** With nothing new for this long, nothing more will come. Drover's longest back-off and its sweep take 30 s each. */
const PATIENCE_MS = 90_000;

const print = (line) => process.stdout.write(`${line}\n`);

class Chaos {
  startedAt = Date.now();
  stories = Array.from({ length: ISSUES }, (_, index) => createStory(SEED, index + 1));
  tasks = [];
  #reportedAt = this.startedAt;
  #activity = { mark: '', at: this.startedAt };

  async start() {
    const agent = createAgent(SEED, this.stories);
    const redis = await startPersistentRedis();
    const runIds = () => this.tasks.flatMap(({ runs }) => runs.map(({ id }) => id));
    onTestFinished(async () => void (await Promise.all((await containersOf(runIds())).map(removeContainer))));
    this.world = await createWorld({
      site: linearAndGitHub,
      script: agent.script,
      repo: { checks: ['grep -q second chore-*.txt'] },
      env: { REDIS_URL: redis.url },
      settings: {
        polling: { interval_ms: 1_000 },
        agent: { max_concurrent_agents: RUNS_AT_ONCE },
        sandbox: { kind: 'docker' },
      },
    });
    this.fleet = await startFleet(this.world);
    this.faults = startFaults(SEED, { world: this.world, fleet: this.fleet, agent, redis, runIds });
  }

  get inReview() {
    return this.tasks.filter(({ phase }) => phase === 'review').length;
  }

  get isAllInReview() {
    return this.inReview === ISSUES && this.stories.every(({ plans }) => plans.size === 0);
  }

  get isStuck() {
    return Date.now() - this.#activity.at > PATIENCE_MS;
  }

  get breakdowns() {
    return [...this.fleet.crashes(), ...this.faults.errors];
  }

  /** Lets people act, and a moment pass. */
  async tick() {
    const { world, stories } = this;
    for (const story of stories.slice(0, this.inReview + OPEN_AT_ONCE)) {
      story.identifier ??= await world.ready({ title: `Do ${story.name}` });
    }
    for (const story of stories.filter(({ identifier }) => identifier)) attendTo(story, world);
    await Promise.all([this.#readTasks(), setTimeout(TICK_MS)]);

    const mark = `${world.model.requests.length} ${this.tasks.map(({ reason_code }) => reason_code)}`;
    if (mark !== this.#activity.mark) this.#activity = { mark, at: Date.now() };
    if (Date.now() - this.#reportedAt < REPORT_MS) return;
    this.#reportedAt = Date.now();
    const faults = this.faults.timeline.length;
    print(`${duration(Date.now() - this.startedAt)}: ${this.inReview} of ${ISSUES} in review, ${faults} faults`);
  }

  /** The process that is asked may be dead or without Redis, and then the last reading stands. */
  async #readTasks() {
    try {
      const tasks = [];
      for (let query = ''; query !== null; ) {
        const page = await this.world.api('GET', `/tasks${query}`);
        tasks.push(...page.tasks);
        query = page.next === null ? null : `?cursor=${page.next}`;
      }
      this.tasks = tasks;
    } catch (error) {
      if (!(error instanceof TypeError) && !error.message.includes(': 503 ')) throw error;
    }
  }

  summary(violations) {
    const total = (count) => this.stories.reduce((sum, story) => sum + count(story), 0);
    const steps = total(({ histories }) => new Set(histories.map(({ length }) => length)).size);
    const figures = {
      seed: SEED,
      'issues in review': `${this.inReview} of ${ISSUES}`,
      time: duration(Date.now() - this.startedAt),
      ...this.faults.counts,
      "people's comments": total(({ wishes }) => wishes.length),
      'parked runs retried': total(({ retries }) => retries),
      'model steps': steps,
      'calls in flight made again': this.world.model.requests.length - steps,
      violations: violations.length,
    };
    const lines = Object.entries(figures).map(([name, figure]) => `${name.padEnd(28)}${figure}`);
    return ['', ...lines, ...violations.map((violation) => `  ${violation}`)].join('\n');
  }

  saveLog() {
    const file = join(mkdtempSync(join(tmpdir(), 'drover-chaos-')), 'chaos.log');
    writeFileSync(file, `# faults\n${this.faults.timeline.join('\n')}\n\n${this.fleet.log()}`);
    print(`The faults and the processes' logs are in ${file}`);
  }
}

it(`loses nothing and doubles nothing in ${ISSUES} issues, with seed ${SEED}`, { timeout: 0 }, async () => {
  expect(hasDocker, 'Whether a Docker engine answers').toBe(true);
  print(`Seed ${SEED}, ${ISSUES} issues`);
  const chaos = new Chaos();
  await chaos.start();
  onTestFailed(() => chaos.saveLog());
  try {
    while (!chaos.isAllInReview && !chaos.isStuck && chaos.breakdowns.length === 0) await chaos.tick();
  } finally {
    await chaos.faults.stop();
  }

  // Writes that are owed, and rounds for the last comments, may still be to come.
  let violations = chaos.breakdowns;
  while (chaos.breakdowns.length === 0) {
    await chaos.tick();
    const isLastLook = chaos.isStuck;
    if (!chaos.isAllInReview && !isLastLook) continue;
    violations = await audit(chaos.world, chaos.stories, chaos.tasks);
    if (violations.length === 0 || isLastLook) break;
  }
  violations = [...new Set([...violations, ...chaos.breakdowns])];
  print(chaos.summary(violations));
  expect(violations.length, 'Violations').toBe(0);
});
