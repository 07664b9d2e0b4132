import { describe, expect, it } from 'vitest';
import { RedisArchive } from '../../../adapters/redis/archive.ts';
import { RedisRunStore } from '../../../adapters/redis/run-store.ts';
import { RedisTrialStore } from '../../../adapters/redis/trial-store.ts';
import { Outage } from '../../../core/errors.ts';
import { trialsOf } from '../../../core/eval/plan.ts';
import { trialSpec } from '../../../core/eval/specs.ts';
import { LeaseLost } from '../../../core/ports/store.ts';
import { NO_SPEND } from '../../../core/run/budget.ts';
import { cappedModel } from '../../../services/evals/run/capped-model.ts';
import { inOrder } from '../../../services/evals/run/schedule.ts';
import { TrialRunner } from '../../../services/evals/run/trial-runner.ts';
import { startRedis } from '../../support/redis.ts';
import { CAP, planOf } from './plans.ts';

const NEVER = new AbortController().signal;
const EVALUATION = { id: 'e', cap: CAP };

async function openStores() {
  const { redis } = await startRedis();
  const clock = { time: 1_000_000, now: () => clock.time };
  const [store, runs] = [new RedisTrialStore(redis, 'drover', clock), new RedisRunStore(redis, 'drover', clock)];
  const [trial] = trialsOf(await planOf());
  return { redis, clock, store, runs, trial };
}

describe('the schedule', () => {
  it('goes on with fewer at once when the cap has no room, and ends when one alone has none', async () => {
    const answers = { a: ['no_room', 'done'], b: ['no_room', 'done'], c: ['no_room'], d: [] };
    const begun = [];
    await inOrder(
      Object.keys(answers),
      async () => 2,
      NEVER,
      async (item) => {
        begun.push(item);
        return answers[item].shift();
      },
    );
    expect(begun.join('')).toBe('ababc');
  });

  it('stops the rest when one throws', async () => {
    const stopped = [];
    const work = async (item, signal) => {
      if (item === 'a') throw new Error('The disk is full.');
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      stopped.push(item);
      return 'done';
    };
    await expect(inOrder(['a', 'b', 'c'], async () => 2, NEVER, work)).rejects.toThrow('The disk is full.');
    expect(stopped).toEqual(['b']);
  });
});

it('gives up on an outage that outlasts three tries, and takes the run from its worker each time', async () => {
  const { clock, store, runs, trial } = await openStores();
  const leases = [];
  async function dispatch(runId) {
    const lease = await runs.claim(runId);
    leases.push(lease);
    await lease.write({
      progress: { stage: 'working', plan: null, outage: { message: 'It is down.', since: clock.time } },
    });
    clock.time += 61_000;
  }
  const onlooker = { began() {}, saw() {}, retrying() {} };
  const runner = new TrialRunner({ store, runs, clock, onlooker, queueFor: () => ({ dispatch }) }, EVALUATION, trial);

  expect(await runner.run(NEVER)).toEqual({ kind: 'infrastructure', cause: 'outage', message: 'It is down.' });
  expect(leases).toHaveLength(3);
  for (const lease of leases) await expect(lease.write({})).rejects.toThrow(LeaseLost);
});

it('releases a trial that nobody has come back for, and only that', async () => {
  const { redis, clock, store, runs, trial } = await openStores();
  const spec = trialSpec(EVALUATION, trial, 'work');
  await store.open(spec);
  const lease = await runs.claim(spec.id);
  await lease.write({ checkpoint: { state: {}, pack: Buffer.from('pack'), beginsChain: true } });
  await lease.write({
    events: [{ type: 'ended', data: { kind: 'asked', question: 'Why?' } }],
    file: { name: 'kept', bytes: Buffer.from('bytes') },
    charge: { day: 'today', spend: { usd: 1, tokens: 2 } },
  });
  const archive = new RedisArchive(redis, 'drover');

  clock.time += 3_600_000;
  await store.load(spec.taskId);
  await archive.expireTasksClosedBefore(clock.time);
  expect(await store.file(spec.taskId, 'kept')).toBe('bytes');

  await archive.expireTasksClosedBefore(clock.time + 3_600_000);
  expect(await redis.keys('*')).toEqual(['drover:evaluation:e']);
  expect(await redis.ttl('drover:evaluation:e')).toBeGreaterThan(0);
});

it("makes no grader's call that could pass the cap, and charges only those that were answered", async () => {
  const { store } = await openStores();
  const replies = [
    new Outage('The provider', 'down'),
    { usage: { inputTokens: 0, cachedTokens: 0, outputTokens: 700 } },
  ];
  async function complete() {
    const reply = replies.shift();
    if (reply instanceof Error) throw reply;
    return reply;
  }
  const price = { input: 0, cached: 0, output: 10_000 };
  const model = cappedModel({ price, complete }, CAP, (spend) => store.charge('e', spend));
  const call = () => model.complete({ messages: [], maxOutputTokens: 800 }, NEVER);

  await expect(call()).rejects.toThrow(Outage);
  await call();
  await expect(call()).rejects.toThrow('no room');
  expect(await store.charge('e', NO_SPEND)).toEqual({ usd: 7, tokens: 700 });
});
