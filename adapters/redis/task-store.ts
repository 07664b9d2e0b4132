import type { Redis } from 'ioredis';
import type { Issue } from '../../core/issue.ts';
import type { Clock } from '../../core/ports/clock.ts';
import type { BoardCursor, Observation, PullToWatch, StoredTask, TaskStore } from '../../core/ports/store.ts';
import { dayOf } from '../../core/run/budget.ts';
import { STOPPED_RUN } from '../../core/run/counts.ts';
import { type Decision, digest } from '../../core/task/draft.ts';
import { isLive, pullToWatch, type Said } from '../../core/task/task.ts';
import { MIGRATIONS } from './format.ts';
import { untilAccepted } from './health.ts';
import { DROP_CHECKPOINT, type Keys, keysFor, MARK_CHANGED } from './keys.ts';
import { fieldOf } from './monitor.ts';
import { parseOrNull, runScript } from './script.ts';

const OBSERVE = `
local isNews = false
local function update(field, value)
  if redis.call('HGET', key.task, field) == value then return end
  redis.call('HSET', key.task, field, value)
  isNews = true
end

local updatedAt = tonumber(redis.call('HGET', key.task, 'updatedAt'))
if not updatedAt and not arg.issue then return 0 end
if arg.issue and arg.issue.updatedAt >= (updatedAt or 0) then
  update('issue', arg.issue.json)
  update('gone', '')
  if isNews then
    redis.call('HSET', key.task, 'updatedAt', arg.issue.updatedAt)
    redis.call('HSET', key.identifiers, arg.issue.identifier, arg.id)
  end
  if not updatedAt then
    local newest = redis.call('ZREVRANGE', key.tasks, 0, 0, 'WITHSCORES')[2] or 0
    redis.call('ZADD', key.tasks, newest + 1, arg.id)
  end
end
if arg.remains and not updatedAt then update('remains', arg.remains) end
-- No board knows a direct task, so each would report it gone.
if arg.gone and not cjson.decode(redis.call('HGET', key.task, 'issue')).isDirect then update('gone', 'yes') end
if arg.pull then update('pull', arg.pull) end
for _, said in ipairs(arg.said) do
  if redis.call('SADD', key.said, said.wording) == 1 then
    local isFirst = redis.call('SADD', key.said, said.id) == 1
    redis.call('RPUSH', key.incoming, (isFirst and 'new:' or 'edit:') .. said.json)
    isNews = true
  end
end

if not isNews then return 0 end
redis.call('HINCRBY', key.task, 'news', 1)
redis.call('ZADD', key.due, 0, arg.id)
${MARK_CHANGED}
return 1`;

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

const ROTATE = `
local ids = {}
for _, id in ipairs(redis.call('ZRANGE', key.set, 0, next(arg.skipped) and -1 or arg.limit - 1)) do
  if #ids < arg.limit and not arg.skipped[redis.call('HGET', key.tasks .. id, 'repo')] then table.insert(ids, id) end
end
for _, id in ipairs(ids) do redis.call('ZADD', key.set, arg.now, id) end
return ids`;

// With no cursor, the store may have been emptied under a running process, and lost its format too.
const ADVANCE = `
if (redis.call('GET', key.cursor) or nil) ~= arg.from then return end
redis.call('SET', key.cursor, arg.to)
if not arg.from then redis.call('SETNX', key.format, arg.format) end`;

const SWAP_OUTAGE = `
local before = redis.call('HGET', key.outages, arg.source)
if arg.outage then redis.call('HSET', key.outages, arg.source, arg.outage) else redis.call('HDEL', key.outages, arg.source) end
return before`;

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

/** `id` tells one remark from another, and `wording` one version of it from the next. */
function identify(said: Said): { id: string; wording: string } {
  if (said.source === 'api') return { id: digest('api', said.id), wording: digest('api', said.id, '') };
  const remark = said.source === 'issue' ? said.comment : said.feedback;
  const name = [said.source, 'kind' in remark ? remark.kind : '', remark.id];
  const inline = 'comments' in remark ? remark.comments.map(({ body }) => body) : [];
  return { id: digest(name), wording: digest(name, remark.body, inline) };
}

export class RedisTaskStore implements TaskStore {
  private readonly redis: Redis;
  private readonly keys: Keys;
  private readonly clock: Clock;

  constructor(redis: Redis, prefix: string, clock: Clock) {
    this.redis = redis;
    this.keys = keysFor(prefix);
    this.clock = clock;
  }

  async observe(id: string, { issue, gone, pull, remains, said = [] }: Observation): Promise<boolean> {
    const { task, incoming, identifiers, tasks, due, changed } = this.keys;
    const isNews = await runScript<number>(this.redis, OBSERVE, {
      key: { task: task(id), said: this.keys.said(id), incoming: incoming(id), identifiers, tasks, due, changed },
      arg: {
        id,
        issue: issue && {
          json: JSON.stringify(issue),
          updatedAt: issue.updatedAt,
          identifier: issue.identifier.toLowerCase(),
        },
        gone,
        remains: remains && JSON.stringify(remains),
        pull: pull && JSON.stringify(pull),
        said: said.map((each) => ({ ...identify(each), json: JSON.stringify(each) })),
      },
    });
    return isNews === 1;
  }

  async lastSeen(issueIds: readonly string[]): Promise<Map<string, number>> {
    const read = async (id: string) => {
      const [updatedAt, gone] = await this.redis.hmget(this.keys.task(id), 'updatedAt', 'gone');
      return updatedAt ? [[id, gone ? 0 : Number(updatedAt)] as const] : [];
    };
    return new Map((await Promise.all(issueIds.map(read))).flat());
  }

  async load(id: string): Promise<StoredTask | null> {
    const { task, incoming, inbox, run, day } = this.keys;
    const [pairs, said, unread, [progress, outcome, action], [dayTokens, dayUsd], outages, paused] =
      await runScript<Loaded>(this.redis, LOAD, {
        key: {
          task: task(id),
          incoming: incoming(id),
          inbox: inbox(id),
          runs: run(''),
          day: day(dayOf(this.clock.now())),
          outages: this.keys.outages,
          paused: this.keys.paused,
        },
        arg: {},
      });
    const fields = new Map(
      pairs.flatMap((name, index) => (index % 2 === 0 ? [[name, pairs[index + 1]] as const] : [])),
    );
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

  async save(from: StoredTask, decision: Decision): Promise<boolean> {
    const { id } = from.issue;
    const { task, incoming, inbox, packs, run, live, watched, due, closed, ended, kept, changed, counts } = this.keys;
    const saved = await runScript<number>(this.redis, SAVE, {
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
        closedAt: from.gone || ['done', 'canceled'].includes(decision.task.state.phase) ? this.clock.now() : null,
        isLive: isLive(decision.task),
        heard: decision.heard,
        notes: decision.notes.map((note) => JSON.stringify(note)),
        spec: decision.dispatch && JSON.stringify(decision.dispatch),
        revoke: decision.revoke,
        stoppedRuns: fieldOf(STOPPED_RUN),
        now: this.clock.now(),
        releaseCheckpoint: decision.releaseCheckpoint,
        wakeAt: decision.wakeAt,
      },
    });
    return saved === 1;
  }

  async keepFile(id: string, name: string, bytes: Uint8Array): Promise<void> {
    await untilAccepted(this.redis, () => this.redis.hset(this.keys.files(id), name, Buffer.from(bytes)));
  }

  idOf(identifier: string): Promise<string | null> {
    return this.redis.hget(this.keys.identifiers, identifier.toLowerCase());
  }

  async list(cursor: number | null, limit: number) {
    const ids = await this.redis.zrevrangebyscore(this.keys.tasks, cursor ?? '+inf', '-inf', 'LIMIT', 0, limit + 1);
    const following = ids[limit];
    const next = following === undefined ? null : Number(await this.redis.zscore(this.keys.tasks, following));
    return { ids: ids.slice(0, limit), next };
  }

  due(): Promise<string[]> {
    return this.redis.zrangebyscore(this.keys.due, 0, this.clock.now());
  }

  async markLiveDue(): Promise<void> {
    const { due, live } = this.keys;
    await untilAccepted(this.redis, () =>
      this.redis.zunionstore(due, 2, due, live, 'WEIGHTS', 1, 0, 'AGGREGATE', 'MIN'),
    );
  }

  nextToRecheck(limit: number): Promise<string[]> {
    return this.rotate(this.keys.live, limit);
  }

  async nextToWatch(limit: number, skipped: readonly string[]): Promise<PullToWatch[]> {
    return this.pullsOf(await this.rotate(this.keys.watched, limit, skipped));
  }

  async liveIssues(): Promise<Issue[]> {
    const ids = await this.redis.zrange(this.keys.live, 0, -1);
    const issues = await Promise.all(ids.map((id) => this.redis.hget(this.keys.task(id), 'issue')));
    return issues.flatMap((issue) => parseOrNull<Issue>(issue) ?? []);
  }

  async watchedPulls(): Promise<PullToWatch[]> {
    return this.pullsOf(await this.redis.zrange(this.keys.watched, 0, -1));
  }

  async boardCursor(board: string): Promise<BoardCursor | null> {
    return parseOrNull(await this.redis.get(this.keys.cursor(board)));
  }

  async advanceBoardCursor(board: string, from: BoardCursor | null, to: BoardCursor): Promise<void> {
    const key = { cursor: this.keys.cursor(board), format: this.keys.format };
    const arg = { from: from && JSON.stringify(from), to: JSON.stringify(to), format: MIGRATIONS.length + 1 };
    await runScript(this.redis, ADVANCE, { key, arg });
  }

  async setOutage(source: string, outage: StoredTask['outage']): Promise<void> {
    const { outages } = this.keys;
    const arg = { source, outage: outage && JSON.stringify(outage) };
    const before = parseOrNull<StoredTask['outage']>(
      await runScript(this.redis, SWAP_OUTAGE, { key: { outages }, arg }),
    );
    if (Boolean(before?.showsOnCard) !== Boolean(outage?.showsOnCard)) await this.markLiveDue();
  }

  async notePoll(source: string): Promise<void> {
    await untilAccepted(this.redis, () => this.redis.hset(this.keys.polls, source, this.clock.now()));
  }

  async setPaused(isPaused: boolean): Promise<boolean> {
    const { paused } = this.keys;
    const changed = await (isPaused ? this.redis.setnx(paused, 'yes') : this.redis.del(paused));
    await this.markLiveDue();
    return changed === 1;
  }

  private rotate(set: string, limit: number, skippedRepos: readonly string[] = []): Promise<string[]> {
    const skipped = Object.fromEntries(skippedRepos.map((url) => [url, true]));
    const key = { set, tasks: this.keys.task('') };
    return runScript(this.redis, ROTATE, { key, arg: { limit, skipped, now: this.clock.now() } });
  }

  private async pullsOf(taskIds: readonly string[]): Promise<PullToWatch[]> {
    const read = async (taskId: string): Promise<PullToWatch[]> => {
      const [repoUrl, number, last] = await this.redis.hmget(this.keys.task(taskId), 'repo', 'number', 'pull');
      return repoUrl ? [{ taskId, repoUrl, number: Number(number), last: parseOrNull(last) }] : [];
    };
    return (await Promise.all(taskIds.map(read))).flat();
  }
}
