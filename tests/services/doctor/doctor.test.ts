import { randomUUID } from 'node:crypto';
import { expect, it, onTestFinished, vi } from 'vitest';
import { warnIfSlowToSync } from '../../../adapters/redis/syncing.ts';
import { judgeAccount } from '../../../services/onboarding/doctor/accounts.ts';
import { Examination } from '../../../services/onboarding/doctor/examination.ts';
import { judgeMemory } from '../../../services/onboarding/doctor/machine.ts';
import { harmlessColumns } from '../../../services/onboarding/doctor/round-trips.ts';
import { boardOn } from '../../adapters/boards/drivers.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { startRedis } from '../../support/redis.ts';

const GIB = 2 ** 30;
const never = () => new Promise(() => {});

function examination(interrupted = new AbortController().signal) {
  return new Examination({ heading() {}, began() {}, progress() {}, found() {} }, (text) => text, interrupted);
}

it('gives up on a service that never answers, and skips what needs it', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const exam = examination();
  const silent = exam.check('Board', {}, never);
  await vi.advanceTimersByTimeAsync(90_000);
  await exam.check('Poll', { needs: [await silent] }, async () => 'Fine.');
  expect(exam.findings).toMatchObject([
    { status: 'failed', message: expect.stringContaining('90 seconds') },
    { status: 'skipped', message: expect.stringContaining('Board') },
  ]);
});

it('after an interruption, drops the read in hand and begins nothing but what undoes', async () => {
  const interruption = new AbortController();
  const exam = examination(interruption.signal);
  const reading = exam.check('Read', {}, never);
  interruption.abort();
  await reading;
  for (const kind of ['prompt', 'long', 'write', 'undo']) await exam.check(kind, { kind }, async () => 'Done.');
  expect(exam.findings.map(({ name, status }) => `${name} ${status}`)).toEqual(['Read skipped', 'undo passed']);
});

it('counts two sandboxes for a run with checks, each with its services', () => {
  const settings = (checks) => ({
    maxConcurrentAgents: 3,
    repos: [{ checks }],
    sandbox: { memoryBytes: GIB, services: [{}] },
  });
  expect(judgeMemory(settings([{}]), 12 * GIB)).toContain('may take 12 GiB');
  expect(judgeMemory(settings([{}]), 11 * GIB).fix).toContain('max_concurrent_agents` to 2');
  expect(judgeMemory(settings([{}]), 3 * GIB).fix).not.toContain('max_concurrent_agents');
  expect(judgeMemory(settings([]), 6 * GIB)).toContain('may take 6 GiB');
});

it("takes an account for a person's unless it is an app or is named as a machine", () => {
  const warns = (name, isApp = false) => judgeAccount({ name, isApp }, '', '').status === 'warning';
  expect(['Ada', 'abbott', 'acme-bot', 'AcmeDrover'].map((name) => warns(name))).toEqual([true, true, false, false]);
  expect(warns('Ada', true)).toBe(false);
});

it('never moves the scratch issue to a column that also commands', () => {
  expect(harmlessColumns({ ready: 'Todo', working: 'todo', needs_input: 'Ask', review: 'Ask', done: 'Done' })).toEqual([
    'Ask',
  ]);
});

it("files the scratch issue within a project's scope, in the team that has the columns", async () => {
  const linear = await startLinear();
  linear.addTeam('OPS', 'Operations', { Inbox: 'backlog' });
  const board = boardOn(linear, { team: null, projectSlug: linear.addProject('Launch', ['OPS', 'ENG']).slug });
  const id = randomUUID();
  await board.fileScratch({ id, title: 'Scratch', description: '' });
  expect(await board.issue(id)).toMatchObject({ identifier: 'ENG-1', column: 'Backlog' });
  for (const each of [id, id, randomUUID()]) await board.ensureRemoved(each);
  expect(await board.issue(id)).toBeNull();
});

it('warns of a Redis that does not sync every write', async () => {
  const { redis } = await startRedis();
  const log = { warn: vi.fn() };
  await redis.config('SET', 'appendonly', 'yes');
  await warnIfSlowToSync(redis, log);
  await redis.config('SET', 'appendfsync', 'always');
  await warnIfSlowToSync(redis, log);
  expect(log.warn.mock.calls).toEqual([[{}, expect.stringContaining('everysec')]]);
});
