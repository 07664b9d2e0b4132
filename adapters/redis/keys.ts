/** Every key of the store. Scripts that learn an id only while they run are given the key's stem: `keys.run('')`. */
export function keysFor(prefix: string) {
  return {
    /** The version of this layout and of the JSON in it. */
    format: `${prefix}:format`,
    /** Hash: the task, the latest issue and pull request, its usage and its checkpoint's state. */
    task: (id: string) => `${prefix}:task:${id}`,
    /** List: what people said that has not been decided on. */
    incoming: (id: string) => `${prefix}:incoming:${id}`,
    /** Set: the ids and wordings of all that people have said. */
    said: (id: string) => `${prefix}:said:${id}`,
    /** List: notes that the agent has not read. */
    inbox: (id: string) => `${prefix}:inbox:${id}`,
    /** List: the checkpoint's git packs. */
    packs: (id: string) => `${prefix}:packs:${id}`,
    /** Hash: the images, and what an agent keeps between sandboxes. */
    files: (id: string) => `${prefix}:files:${id}`,
    /** Hash: the spec, the lease, the progress, the outcome, and a summary of the journal. */
    run: (id: string) => `${prefix}:run:${id}`,
    journal: (id: string) => `${prefix}:journal:${id}`,
    /** Hash: what one UTC day has spent. */
    day: (day: string) => `${prefix}:day:${day}`,
    /** Hash: what one evaluation has spent. */
    evaluation: (id: string) => `${prefix}:evaluation:${id}`,
    /** Sorted set: evaluations' unfinished trials, by how long they are wanted. Each has the keys of a task. */
    trials: `${prefix}:trials`,
    /** Sorted sets of task ids: by creation, by when to reconcile, and by when they were last read again. */
    tasks: `${prefix}:tasks`,
    due: `${prefix}:due`,
    live: `${prefix}:live`,
    watched: `${prefix}:watched`,
    /** Sorted set: done, canceled and deleted tasks whose runs have not expired, by when they closed. */
    closed: `${prefix}:closed`,
    /** Sorted set: all tasks, by when they or their runs last changed. */
    changed: `${prefix}:changed`,
    /** Set: runs that have ended, and whose journals are not yet compressed into their hashes. */
    ended: `${prefix}:ended`,
    /** Hash: the size of each task's checkpoint. */
    kept: `${prefix}:kept`,
    /** Hash: what polling cannot reach, by `board` or a repository's URL. */
    outages: `${prefix}:outages`,
    /** Hashes that are only watched: totals, heartbeats, the last good poll of each source, and rate limits. */
    counts: `${prefix}:counts`,
    processes: `${prefix}:processes`,
    polls: `${prefix}:polls`,
    allowances: `${prefix}:allowances`,
    /** The authority that the operator last accepted. */
    audit: `${prefix}:audit`,
    /** Is there while all runs are paused. */
    paused: `${prefix}:paused`,
    /** Hash: task ids by lower-case identifier. */
    identifiers: `${prefix}:identifiers`,
    cursor: (board: string) => `${prefix}:cursor:${board}`,
    lease: (name: string) => `${prefix}:lease:${name}`,
    ratePause: (service: string) => `${prefix}:rate:${service}`,
    queues: `${prefix}:queue`,
    pollChannel: `${prefix}:poll`,
  };
}

export type Keys = ReturnType<typeof keysFor>;

/** How long a day's or an evaluation's spending is kept after its last call. */
export const ACCOUNT_KEPT_SECONDS = 90 * 24 * 3600;

/** Lua that sets `now` to Redis's own time. */
export const NOW = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

/** Lua, for a script that has `arg.id` and `key.changed`. Stamps rise with each change, even in an emptied store. */
export const MARK_CHANGED = `${NOW}
local lastChange = redis.call('ZREVRANGE', key.changed, 0, 0, 'WITHSCORES')[2] or 0
redis.call('ZADD', key.changed, math.max(now, lastChange + 1), arg.id)`;

/** Lua, for a script that has the task's id in `arg.id`, and `task`, `packs` and `kept` in `key`. */
export const DROP_CHECKPOINT = `
redis.call('HDEL', key.task, 'checkpoint')
redis.call('HDEL', key.kept, arg.id)
redis.call('UNLINK', key.packs)`;
