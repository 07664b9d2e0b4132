import type { Redis } from 'ioredis';
import type { StoredTask } from '../../../core/ports/store.ts';
import { dayOf } from '../../../core/run/budget.ts';
import type { Keys } from '../keys.ts';
import { parseOrNull, runScript } from '../script.ts';

const LOAD = `
local run, repo = unpack(redis.call('HMGET', key.task, 'run', 'repo'))
return {
  redis.call('HGETALL', key.task),
  redis.call('LRANGE', key.incoming, 0, -1),
  redis.call('LLEN', key.inbox),
  redis.call('HMGET', key.runs .. (run or ''), 'progress', 'outcome', 'action'),
  redis.call('HMGET', key.day, 'tokens', 'usd'),
  redis.call('HMGET', key.outages, 'board', repo or ''),
  redis.call('EXISTS', key.paused),
}`;

type Values = (string | null)[];
type Loaded = [
  fields: string[],
  incoming: string[],
  unread: number,
  run: Values,
  day: Values,
  outages: Values,
  paused: number,
];

/** All that a decision needs, as of one instant. */
export async function loadTask(redis: Redis, keys: Keys, id: string, now: number): Promise<StoredTask | null> {
  const { task, incoming, inbox, run, day } = keys;
  const [pairs, said, unread, [progress, outcome, action], [dayTokens, dayUsd], outages, paused] =
    await runScript<Loaded>(redis, LOAD, {
      key: {
        task: task(id),
        incoming: incoming(id),
        inbox: inbox(id),
        runs: run(''),
        day: day(dayOf(now)),
        outages: keys.outages,
        paused: keys.paused,
      },
      arg: {},
    });
  const fields = new Map(pairs.flatMap((name, index) => (index % 2 === 0 ? [[name, pairs[index + 1]] as const] : [])));
  const number = (name: string) => Number(fields.get(name) ?? 0);
  const issue = fields.get('issue');
  if (!issue) return null;
  return {
    version: { saves: number('saves'), news: number('news') },
    task: parseOrNull(fields.get('task')),
    issue: JSON.parse(issue),
    gone: Boolean(fields.get('gone')),
    remains: parseOrNull(fields.get('remains')),
    outage: parseOrNull(outages.find(Boolean)),
    paused: paused === 1,
    pull: parseOrNull(fields.get('pull')),
    incoming: said.map((text) => ({
      ...JSON.parse(text.slice(text.indexOf(':') + 1)),
      edited: text.startsWith('edit:'),
    })),
    unread,
    progress: parseOrNull(progress),
    outcome: parseOrNull(outcome),
    action: parseOrNull<{ text: string }>(action)?.text,
    hasKeptWork: fields.has('checkpoint'),
    usage: {
      inputTokens: number('inputTokens'),
      outputTokens: number('outputTokens'),
      usd: fields.has('unpriced') ? null : number('costUsd'),
    },
    spent: {
      issue: { tokens: number('tokens'), usd: number('usd') },
      day: { tokens: Number(dayTokens), usd: Number(dayUsd) },
    },
  };
}
