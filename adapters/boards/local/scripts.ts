/*
 * Each write is one script, so it is atomic across processes. Each can also run twice with no further effect, since
 * the client sends a command again when its connection drops before the reply.
 */

/**
 * Redis's time in milliseconds, made to rise with every write to the board. No two writes share a stamp and none
 * appears late, so a poll needs no overlap. KEYS[1] holds the last one.
 */
const STAMP = `
  local function stamp()
    local time = redis.call('TIME')
    local now = math.max(time[1] * 1000 + math.floor(time[2] / 1000), (redis.call('GET', KEYS[1]) or 0) + 1)
    redis.call('SET', KEYS[1], now)
    return now
  end`;

/**
 * Creates the issue if it is new, and sets the given fields. ARGV: id, the ready column's value, the column that it must
 * be in or else nothing, then fields and values.
 */
export const SAVE_ISSUE = `${STAMP}
  local issue, identifiers, changes, ready = KEYS[2], KEYS[3], KEYS[4], KEYS[5]
  local id, readyColumn, required = ARGV[1], ARGV[2], ARGV[3]
  if required ~= '' and redis.call('HGET', issue, 'column') ~= required then return redis.call('HGETALL', issue) end

  local changed = false
  for i = 4, #ARGV, 2 do
    changed = changed or redis.call('HGET', issue, ARGV[i]) ~= ARGV[i + 1]
  end
  if changed then
    local now = stamp()
    if redis.call('EXISTS', issue) == 0 then
      local identifier = 'DRV-' .. (redis.call('HLEN', identifiers) + 1)
      redis.call('HSET', identifiers, identifier, id)
      redis.call('HSET', issue, 'id', cjson.encode(id), 'identifier', cjson.encode(identifier), 'createdAt', now)
    end
    redis.call('HSET', issue, 'updatedAt', now, unpack(ARGV, 4))
    redis.call('ZADD', changes, now, id)
    redis.call(redis.call('HGET', issue, 'column') == readyColumn and 'SADD' or 'SREM', ready, id)
  end
  return redis.call('HGETALL', issue)`;

/** Creates the comment if it is new, and sets the given fields. ARGV: id, whether polls report it, then fields and values. */
export const SAVE_COMMENT = `${STAMP}
  local comment, thread, changes = KEYS[2], KEYS[3], KEYS[4]
  local id, isReported = ARGV[1], ARGV[2] == 'true'

  if redis.call('EXISTS', comment) == 0 then
    local now = stamp()
    redis.call('HSET', comment, 'id', cjson.encode(id), 'createdAt', now, 'received', 'false')
    redis.call('RPUSH', thread, id)
    if isReported then redis.call('ZADD', changes, now, id) end
  end
  redis.call('HSET', comment, unpack(ARGV, 3))
  return redis.call('HGETALL', comment)`;
