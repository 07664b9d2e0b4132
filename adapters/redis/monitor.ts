import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { HEARTBEAT_MS, type Heartbeat, type Monitor, type RunRecord } from '../../core/ports/monitor.ts';
import type { Count } from '../../core/run/counts.ts';
import { type Keys, keysFor, NOW } from './keys.ts';
import { parseOrNull, runScript } from './script.ts';

/** Names this process in its heartbeat, and begins the token of each run that it holds. */
export const PROCESS_ID = randomUUID().slice(0, 8);

const CHANGES = `
local ids = arg.cursor and redis.call('ZRANGEBYSCORE', key.changed, arg.cursor + 1, '+inf') or redis.call('ZRANGE', key.tasks, 0, -1)
return { ids, redis.call('ZREVRANGE', key.changed, 0, 0, 'WITHSCORES')[2] or '0', redis.call('ZCARD', key.tasks) }`;

// Heartbeats go by Redis's clock, since those of the machines may disagree.
const BEAT = `${NOW}
redis.call('HSET', key.processes, arg.id, string.format('%d %s', now, arg.heartbeat))
local all = redis.call('HGETALL', key.processes)
for index = 1, #all, 2 do
  if now - string.match(all[index + 1], '%d+') > arg.silentMs then redis.call('HDEL', key.processes, all[index]) end
end`;

const SILENT_MS = 3 * HEARTBEAT_MS;

const RUN_FIELDS = [
  ...['spec', 'startedAt', 'endedAt', 'ended', 'outcome', 'lease', 'action'],
  ...['steps', 'modelCalls', 'inputTokens', 'outputTokens', 'costUsd', 'unpriced'],
];

/** The field of `keys.counts` that holds a total. */
export function fieldOf({ name, labels }: Count): string {
  return JSON.stringify({ name, labels });
}

export class RedisMonitor implements Monitor {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, prefix: string) {
    this.#redis = redis;
    this.#keys = keysFor(prefix);
  }

  async changedTasks(cursor: number | null) {
    const { changed, tasks } = this.#keys;
    const input = { key: { changed, tasks }, arg: { cursor } };
    const [ids, newest, total] = await runScript<[string[], string, number]>(this.#redis, CHANGES, input);
    return { ids, cursor: Number(newest), total };
  }

  async run(id: string): Promise<RunRecord | null> {
    const values = await this.#redis.hmget(this.#keys.run(id), ...RUN_FIELDS);
    const run = Object.fromEntries(RUN_FIELDS.map((name, index) => [name, values[index]]));
    if (!run.spec) return null;
    return {
      spec: JSON.parse(run.spec),
      startedAt: parseOrNull(run.startedAt),
      endedAt: parseOrNull(run.endedAt),
      ended: Boolean(run.ended),
      outcome: parseOrNull(run.outcome),
      holder: (!run.ended && run.lease?.split('/')[0]) || null,
      steps: Number(run.steps),
      modelCalls: Number(run.modelCalls),
      usage: {
        inputTokens: Number(run.inputTokens),
        outputTokens: Number(run.outputTokens),
        usd: run.unpriced ? null : Number(run.costUsd),
      },
      action: parseOrNull(run.action),
    };
  }

  async inbox(taskId: string) {
    return (await this.#redis.lrange(this.#keys.inbox(taskId), 0, -1)).map((text) => JSON.parse(text));
  }

  async conditions() {
    const [paused, outages] = await Promise.all([
      this.#redis.exists(this.#keys.paused),
      this.#read(this.#keys.outages),
    ]);
    return { paused: paused === 1, outages: outages.map(([source, { message }]) => ({ source, message })) };
  }

  async spentOn(day: string) {
    const [tokens, usd] = await this.#redis.hmget(this.#keys.day(day), 'tokens', 'usd');
    return { tokens: Number(tokens), usd: Number(usd) };
  }

  async counts(): Promise<Count[]> {
    return (await this.#read(this.#keys.counts)).map(([field, amount]) => ({ ...JSON.parse(field), amount }));
  }

  async polls() {
    return Object.fromEntries(await this.#read(this.#keys.polls));
  }

  async allowances() {
    return (await this.#read(this.#keys.allowances)).map(([, allowance]) => allowance);
  }

  async processes() {
    const [[seconds], beats] = await Promise.all([this.#redis.time(), this.#redis.hgetall(this.#keys.processes)]);
    return Object.entries(beats)
      .map(([id, text]) => ({ id, seenAt: Number.parseInt(text, 10), ...JSON.parse(text.slice(text.indexOf(' '))) }))
      .filter(({ seenAt }) => Number(seconds) * 1000 - seenAt <= SILENT_MS)
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  async beat(heartbeat: Heartbeat | null): Promise<void> {
    // A command would wait for Redis to come back, and be stale by then.
    if (this.#redis.status !== 'ready') return;
    const { processes } = this.#keys;
    const arg = { id: PROCESS_ID, heartbeat: JSON.stringify(heartbeat), silentMs: SILENT_MS };
    await (heartbeat ? runScript(this.#redis, BEAT, { key: { processes }, arg }) : this.#redis.hdel(processes, arg.id));
  }

  /** A hash of JSON values, in the order of its fields. */
  async #read(key: string) {
    const fields = Object.entries(await this.#redis.hgetall(key)).sort(([a], [b]) => a.localeCompare(b));
    return fields.map(([field, json]) => [field, JSON.parse(json)] as const);
  }
}
