import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { Clock } from '../../core/ports/clock.ts';
import { LeaseLost, type RunLease, type RunStore, type RunWrite } from '../../core/ports/store.ts';
import { actionOf } from '../../core/run/action.ts';
import { dayOf } from '../../core/run/budget.ts';
import { countsOf } from '../../core/run/counts.ts';
import { type Checkpoint, entriesOf, isStep, type JournalEntry, type Note } from '../../core/run/journal.ts';
import type { RunSpec } from '../../core/run/spec.ts';
import { decompress } from './archive.ts';
import { ACCOUNT_KEPT_SECONDS, DROP_CHECKPOINT, type Keys, keysFor, MARK_CHANGED } from './keys.ts';
import { fieldOf, PROCESS_ID } from './monitor.ts';
import { parseOrNull, runScript } from './script.ts';

const CLAIM = `
local spec, ended = unpack(redis.call('HMGET', key.run, 'spec', 'ended'))
if not spec or ended then return false end
local isRepeat = redis.call('HGET', key.run, 'lease') == arg.token
redis.call('HSET', key.run, 'lease', arg.token, 'writes', 0)
redis.call('HSETNX', key.run, 'startedAt', arg.now)
return { spec, redis.call('HINCRBY', key.run, 'attempts', isRepeat and 0 or 1), redis.call('HGET', key.run, 'startedAt') }`;

// The client sends a command again if the connection broke before its reply, so writes are numbered.
const WRITE = `
local lease, writes, ended = unpack(redis.call('HMGET', key.run, 'lease', 'writes', 'ended'))
if lease ~= arg.token or (ended and arg.number > tonumber(writes)) then return false end

if arg.number > tonumber(writes) then
  redis.call('HSET', key.run, 'writes', arg.number)
  for _, entry in ipairs(arg.entries) do redis.call('RPUSH', key.journal, entry) end
  if arg.steps > 0 then
    redis.call('HSET', key.run, 'attempts', 1)
    redis.call('HINCRBY', key.run, 'steps', arg.steps)
  end
  if arg.action then redis.call('HSET', key.run, 'action', arg.action) end
  for _, count in ipairs(arg.counts) do redis.call('HINCRBYFLOAT', key.counts, count.field, count.amount) end
  if arg.hasTask then ${MARK_CHANGED} end
  if arg.notesTaken then redis.call('LTRIM', key.inbox, arg.notesTaken, -1) end

  if arg.dropsChain then ${DROP_CHECKPOINT} end
  if arg.checkpoint then
    redis.call('HSET', key.task, 'checkpoint', arg.checkpoint)
    redis.call('HINCRBY', key.kept, arg.id, #blob)
    redis.call('RPUSH', key.packs, blob)
  end

  if arg.file then redis.call('HSET', key.files, arg.file, blob) end

  if arg.charge then
    for _, account in ipairs({ key.task, key.day }) do
      redis.call('HINCRBY', account, 'tokens', arg.charge.tokens)
      redis.call('HINCRBYFLOAT', account, 'usd', arg.charge.usd)
    end
    redis.call('EXPIRE', key.day, ${ACCOUNT_KEPT_SECONDS})
  end
  for _, call in ipairs(arg.calls) do
    redis.call('HINCRBY', key.run, 'modelCalls', 1)
    for _, account in ipairs({ key.task, key.run }) do
      redis.call('HINCRBY', account, 'inputTokens', call.inputTokens)
      redis.call('HINCRBY', account, 'outputTokens', call.outputTokens)
      if call.usd then redis.call('HINCRBYFLOAT', account, 'costUsd', call.usd)
      else redis.call('HSET', account, 'unpriced', 'yes') end
    end
  end

  if arg.progress then redis.call('HSET', key.run, 'progress', arg.progress) end
  if arg.outcome then
    redis.call('HSET', key.run, 'outcome', arg.outcome, 'ended', 'yes', 'endedAt', arg.now)
    if arg.hasTask then redis.call('SADD', key.ended, arg.runId) end
  end
  if arg.hasTask and (arg.progress or arg.outcome) then
    redis.call('HINCRBY', key.task, 'news', 1)
    redis.call('ZADD', key.due, 0, arg.id)
  end
end
return {
  redis.call('LLEN', key.journal),
  redis.call('HMGET', key.task, 'tokens', 'usd'),
  redis.call('HMGET', key.day, 'tokens', 'usd'),
}`;

const HAND_OVER = `
local lease, attempts = unpack(redis.call('HMGET', key.run, 'lease', 'attempts'))
if lease == arg.token then redis.call('HSET', key.run, 'lease', '') end
if tonumber(attempts or 0) > 0 then redis.call('HINCRBY', key.run, 'attempts', -1) end`;

type Claim = [spec: string, attempts: number, startedAt: string];
type Account = [tokens: string | null, usd: string | null];

interface Connection {
  redis: Redis;
  keys: Keys;
  clock: Clock;
}

export class RedisRunStore implements RunStore {
  readonly #connection: Connection;

  constructor(redis: Redis, prefix: string, clock: Clock) {
    this.#connection = { redis, keys: keysFor(prefix), clock };
  }

  async claim(runId: string): Promise<RunLease | null> {
    const { redis, keys, clock } = this.#connection;
    const token = `${PROCESS_ID}/${randomUUID()}`;
    const claimed = await runScript<Claim | null>(redis, CLAIM, {
      key: { run: keys.run(runId) },
      arg: { token, now: clock.now() },
    });
    return claimed ? new RedisRunLease(this.#connection, claimed, token) : null;
  }

  async isPaused(): Promise<boolean> {
    return (await this.#connection.redis.exists(this.#connection.keys.paused)) === 1;
  }

  async journal(runId: string, afterSeq = 0, limit?: number) {
    const { redis, keys } = this.#connection;
    // `ended` is read before the list and the compressed journal after it, so that no entry is missed.
    const [exists, ended, listed, compressed] = await Promise.all([
      redis.exists(keys.run(runId)),
      redis.hexists(keys.run(runId), 'ended'),
      redis.lrange(keys.journal(runId), afterSeq, limit === undefined ? -1 : afterSeq + limit - 1),
      redis.hgetBuffer(keys.run(runId), 'journal'),
    ]);
    const texts = compressed ? (await decompress(compressed)).slice(afterSeq).slice(0, limit) : listed;
    const entries = texts.map((text, index): JournalEntry => ({ seq: afterSeq + index + 1, ...JSON.parse(text) }));
    return exists ? { entries, ended: ended === 1 } : null;
  }
}

class RedisRunLease implements RunLease {
  readonly spec: RunSpec;
  readonly attempts: number;
  readonly #connection: Connection;
  readonly #token: string;
  readonly #startedAt: number;
  #writes = 0;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(connection: Connection, [spec, attempts, startedAt]: Claim, token: string) {
    this.#connection = connection;
    this.spec = JSON.parse(spec);
    this.#startedAt = Number(startedAt);
    this.attempts = attempts;
    this.#token = token;
  }

  /** One at a time, since a write that overtook an earlier one would make that one look like a repeat. */
  write(write: RunWrite) {
    const written = this.#lastWrite.then(() => this.#writeNow(write));
    this.#lastWrite = written.catch(() => {});
    return written;
  }

  async #writeNow({ events = [], notesTaken, checkpoint, file, charge, progress, redact }: RunWrite) {
    if (checkpoint && file) throw new Error('A write takes a checkpoint or a file, and not both.');
    const { redis, keys, clock } = this.#connection;
    const { id, taskId, replay } = this.spec;
    const at = clock.now();
    const unnumbered = events.map((event) => ({ seq: 0, at, ...event }));
    const outcome = entriesOf(unnumbered, 'ended')[0]?.data;
    const action = events
      .map((event) => ({ at, type: event.type, text: actionOf(event, redact) }))
      .findLast(({ text }) => text);
    const counts = replay ? [] : events.flatMap((event) => countsOf(event, this.spec, at - this.#startedAt));
    const written = await runScript<[length: number, issue: Account, day: Account] | null>(redis, WRITE, {
      key: {
        run: keys.run(id),
        journal: keys.journal(id),
        task: keys.task(taskId),
        inbox: keys.inbox(taskId),
        packs: keys.packs(taskId),
        files: keys.files(taskId),
        day: replay ? keys.evaluation(replay.evaluation) : keys.day(charge?.day ?? dayOf(at)),
        due: keys.due,
        ended: keys.ended,
        kept: keys.kept,
        changed: keys.changed,
        counts: keys.counts,
      },
      arg: {
        id: taskId,
        hasTask: !replay,
        runId: id,
        token: this.#token,
        number: ++this.#writes,
        entries: events.map((event) => JSON.stringify({ at, ...event })),
        now: at,
        steps: events.filter(isStep).length,
        action: action && JSON.stringify(action),
        counts: counts
          .filter(({ amount }) => amount > 0)
          .map((count) => ({ field: fieldOf(count), amount: count.amount })),
        notesTaken,
        dropsChain: checkpoint === null || checkpoint?.beginsChain,
        checkpoint: checkpoint && JSON.stringify(checkpoint.state),
        file: file?.name,
        charge: charge?.spend,
        calls: entriesOf(unnumbered, 'model_call').map(({ data }) => ({ ...data.usage, usd: data.usd })),
        progress: progress && JSON.stringify(progress),
        outcome: outcome && JSON.stringify(outcome),
      },
      blob: checkpoint?.pack ?? file?.bytes,
    });
    if (!written) throw new LeaseLost(`Run ${id} was stopped or taken over.`);
    const [length, issue, day] = written;
    const spendOf = ([tokens, usd]: Account) => ({ tokens: Number(tokens), usd: Number(usd) });
    return {
      entries: unnumbered.map((entry, index) => ({ ...entry, seq: length - events.length + index + 1 })),
      spent: { issue: spendOf(issue), day: spendOf(day) },
    };
  }

  async inbox(): Promise<Note[]> {
    const { redis, keys } = this.#connection;
    return (await redis.lrange(keys.inbox(this.spec.taskId), 0, -1)).map((text) => JSON.parse(text));
  }

  async checkpoint() {
    const { redis, keys } = this.#connection;
    const state = parseOrNull<Checkpoint>(await redis.hget(keys.task(this.spec.taskId), 'checkpoint'));
    return state && { state, packs: await redis.lrangeBuffer(keys.packs(this.spec.taskId), 0, -1) };
  }

  file(name: string): Promise<Uint8Array | null> {
    const { redis, keys } = this.#connection;
    return redis.hgetBuffer(keys.files(this.spec.taskId), name);
  }

  async bytesKeptByOthers(): Promise<number> {
    const { [this.spec.taskId]: _, ...others } = await this.#connection.redis.hgetall(this.#connection.keys.kept);
    return Object.values(others).reduce((sum, bytes) => sum + Number(bytes), 0);
  }

  async isHeld(): Promise<boolean> {
    const { redis, keys } = this.#connection;
    return (await redis.hget(keys.run(this.spec.id), 'lease')) === this.#token;
  }

  async handOver(): Promise<void> {
    const { redis, keys } = this.#connection;
    await runScript(redis, HAND_OVER, { key: { run: keys.run(this.spec.id) }, arg: { token: this.#token } });
  }
}
