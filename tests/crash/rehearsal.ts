import { onTestFinished } from 'vitest';

const COPY = `
redis.call('FLUSHDB')
redis.call('SELECT', 0)
for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('COPY', key, key, 'DB', 1) end`;

const COMPARE = `
local function fieldsOf(key)
  local type = redis.call('TYPE', key).ok
  if type == 'none' then return {} end
  if type == 'hash' then return redis.call('HGETALL', key) end
  if type == 'string' then return { '', redis.call('GET', key) } end
  if type == 'list' then return { '', '[' .. table.concat(redis.call('LRANGE', key, 0, -1), ',') .. ']' } end
  if type == 'set' then return { '', table.concat(redis.call('SORT', key, 'ALPHA'), ' ') } end
  return { '', redis.sha1hex(redis.call('DUMP', key)) }
end

local function read(db, key)
  redis.call('SELECT', db)
  return fieldsOf(key), redis.call('PEXPIRETIME', key)
end

-- A copy of a hash has its fields in another order.
local function areSame(before, after)
  local values = {}
  for i = 1, #before, 2 do values[before[i]] = before[i + 1] end
  for i = 1, #after, 2 do
    if values[after[i]] ~= after[i + 1] then return false end
  end
  return #before == #after
end

local keys, changes = {}, {}
for db = 0, 1 do
  redis.call('SELECT', db)
  for _, key in ipairs(redis.call('KEYS', '*')) do keys[key] = true end
end
for key in pairs(keys) do
  local before, oldExpiry = read(0, key)
  local after, newExpiry = read(1, key)
  if oldExpiry ~= newExpiry or not areSame(before, after) then
    table.insert(changes, { key, before, after, redis.call('PTTL', key) })
  end
end
return changes`;

function fieldsOf(pairs) {
  return new Map(pairs.flatMap((name, index) => (index % 2 === 0 ? [[name, pairs[index + 1]]] : [])));
}

/**
 * Lets Redis say what commands would change, by running them on a copy of the data in its second database.
 *
 * Each change is `{ key, before, after, ttlMs }`, where `before` and `after` map a hash's fields to their values.
 * Other types have one field with no name, and a key that does not exist has none.
 */
export function openRehearsal(redis) {
  const stage = redis.duplicate({ db: 1 });
  onTestFinished(() => stage.disconnect());
  const flags = new Map();

  return {
    /** A blocking command is how BullMQ waits for a hint that there are jobs. It cannot be rehearsed. */
    async mayWrite(name) {
      if (!flags.has(name)) flags.set(name, (await stage.command('INFO', name))[0][2]);
      const has = (flag) => flags.get(name).includes(flag);
      return /^(eval|evalsha|fcall|exec)$/.test(name) || (has('write') && !has('blocking'));
    },

    async changesBy(commands) {
      const transaction = stage.multi().eval(COPY, 0);
      for (const { name, args } of commands) transaction.call(name, ...args);
      const [error, changes] = (await transaction.eval(COMPARE, 0).exec()).at(-1);
      if (error) throw error;
      return changes.map(([key, before, after, ttlMs]) => ({
        key,
        before: fieldsOf(before),
        after: fieldsOf(after),
        ttlMs,
      }));
    },
  };
}
