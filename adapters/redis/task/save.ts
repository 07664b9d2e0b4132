import type { Redis } from 'ioredis';
import type { StoredTask } from '../../../core/ports/store.ts';
import { STOPPED_RUN } from '../../../core/run/counts.ts';
import type { Decision } from '../../../core/task/draft.ts';
import { isLive, pullToWatch } from '../../../core/task/task.ts';
import { DROP_CHECKPOINT, type Keys, MARK_CHANGED } from '../keys.ts';
import { fieldOf } from '../monitor.ts';
import { runScript } from '../script.ts';

const SAVE = `
local saves, news = unpack(redis.call('HMGET', key.task, 'saves', 'news'))
if tonumber(saves or 0) ~= arg.version.saves then return 0 end
if arg.spec and redis.call('HEXISTS', key.runs .. arg.run, 'progress') == 1 then return 0 end
local function keepIn(set, isMember, score)
  if isMember then redis.call('ZADD', set, 'NX', score or 0, arg.id) else redis.call('ZREM', set, arg.id) end
end

redis.call('HSET', key.task, 'task', arg.task, 'saves', arg.version.saves + 1, 'run', arg.run or '')
redis.call('HSET', key.task, 'repo', arg.watch and arg.watch.repoUrl or '', 'number', arg.watch and arg.watch.number or '')
redis.call('LTRIM', key.incoming, arg.heard, -1)
for _, note in ipairs(arg.notes) do redis.call('RPUSH', key.inbox, note) end
${MARK_CHANGED}
if arg.revoke then
  local startedAt, ended = unpack(redis.call('HMGET', key.runs .. arg.revoke, 'startedAt', 'ended'))
  if not ended then redis.call('HSET', key.runs .. arg.revoke, 'endedAt', arg.now) end
  if startedAt and not ended then redis.call('HINCRBYFLOAT', key.counts, arg.stoppedRuns, 1) end
  redis.call('HSET', key.runs .. arg.revoke, 'ended', 'yes', 'lease', '')
  redis.call('SADD', key.ended, arg.revoke)
end
if arg.spec then redis.call('HSET', key.runs .. arg.run, 'spec', arg.spec, 'lease', '') end
if arg.releaseCheckpoint then ${DROP_CHECKPOINT} end
keepIn(key.live, arg.isLive)
keepIn(key.watched, arg.watch)
keepIn(key.closed, arg.closedAt, arg.closedAt)

local dueAt = tonumber(news) ~= arg.version.news and 0 or arg.wakeAt
if dueAt then redis.call('ZADD', key.due, dueAt, arg.id) else redis.call('ZREM', key.due, arg.id) end
return 1`;

/** Saves a decision whole. False if the task was saved since `from`, or a run that it would respecify has begun. */
export async function saveTask(
  redis: Redis,
  keys: Keys,
  from: StoredTask,
  decision: Decision,
  now: number,
): Promise<boolean> {
  const { id } = from.issue;
  const { task, incoming, inbox, packs, run, live, watched, due, closed, ended, kept, changed, counts } = keys;
  const saved = await runScript<number>(redis, SAVE, {
    key: {
      task: task(id),
      incoming: incoming(id),
      inbox: inbox(id),
      packs: packs(id),
      runs: run(''),
      live,
      watched,
      due,
      closed,
      ended,
      kept,
      changed,
      counts,
    },
    arg: {
      id,
      version: from.version,
      task: JSON.stringify(decision.task),
      run: decision.task.run?.id,
      watch: pullToWatch(decision.task),
      closedAt: from.gone || ['done', 'canceled'].includes(decision.task.state.phase) ? now : null,
      isLive: isLive(decision.task),
      heard: decision.heard,
      notes: decision.notes.map((note) => JSON.stringify(note)),
      spec: decision.dispatch && JSON.stringify(decision.dispatch),
      revoke: decision.revoke,
      stoppedRuns: fieldOf(STOPPED_RUN),
      now,
      releaseCheckpoint: decision.releaseCheckpoint,
      wakeAt: decision.wakeAt,
    },
  });
  return saved === 1;
}
