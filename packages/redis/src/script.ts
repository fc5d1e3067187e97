/**
 * The one script, which runs a batch of operations on keys of one slot.
 *
 * KEYS: each operation's keys in turn, then the key of an idempotency record if the batch may change anything.
 * ARGV: the deadline on this server's clock; how long the idempotency record outlives it; the operations as JSON; their texts.
 * Reply: `[time, results]` as JSON, or `[time]` past the deadline. A result is a list, `"full"` or an error's text.
 *
 * ioredis sends a command again when the connection drops before its reply. The idempotency record holds the first run's
 * results, which a second run returns unchanged, and the deadline stops any run once the record may have expired.
 */
export const SCRIPT: string = `
local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local deadline, operations = tonumber(ARGV[1]), cjson.decode(ARGV[3])

local keyCount = 0
for _, operation in ipairs(operations) do keyCount = keyCount + operation[2] end
local idempotencyKey = KEYS[keyCount + 1]
local previousResults = idempotencyKey and call('GET', idempotencyKey)
if previousResults then previousResults = previousResults ~= '' and cjson.decode(previousResults) end
if not previousResults and now > deadline then return cjson.encode({ now }) end

-- Redis checks maxmemory only at a script's first write, so a probe write detects whether it has been reached.
local keepMs = math.floor(deadline - now + ARGV[2])
local full, changed = false, false
if idempotencyKey and not previousResults then
  local probeError = redis.pcall('SET', idempotencyKey, '', 'PX', keepMs).err
  if probeError and not string.find(probeError, 'OOM') then return redis.error_reply(probeError) end
  full = probeError ~= nil
  if full then call('DEL', idempotencyKey) end
end

local run = {}

function run.get(k, count)
  local values = {}
  for n = 1, count do values[n] = call('GET', KEYS[k + n]) end
  return values
end

function run.list(k, _, _, limit)
  return call('ZRANGEBYSCORE', KEYS[k + 1], now + 1, '+inf', 'LIMIT', 0, limit)
end

-- Returns the index of the conflicting claim or -1, then each counter's value and remaining TTL.
function run.admit(k, count, _, claims, counts)
  for n, ttl in ipairs(claims) do
    if not call('SET', KEYS[k + n], '1', 'PX', ttl, 'NX') then return { n - 1 } end
    changed = true
  end
  local result = { -1 }
  for n = 1, count - #claims do
    local key, window = KEYS[k + #claims + n], counts[2 * n]
    result[2 * n] = call('INCRBY', key, counts[2 * n - 1])
    changed = true
    local left = call('PTTL', key)
    if left < 0 then
      call('PEXPIRE', key, window)
      left = window
    end
    result[2 * n + 1] = left
  end
  return result
end

local function pruneIndex(index)
  local expired = math.min(call('ZCOUNT', index, '-inf', now), 1000)
  if expired > 0 then call('ZREMRANGEBYRANK', index, 0, expired - 1) end
  local last = call('ZRANGE', index, -1, -1, 'WITHSCORES')[2]
  if last then call('PEXPIREAT', index, tonumber(last)) end
end

-- Each change has two texts: its value or member, and what it expects.
function run.write(k, _, a, changes)
  for n, change in ipairs(changes) do
    local expects = change[3]
    if expects ~= 'anything' and call('GET', KEYS[k + n]) ~= (expects == 'text' and ARGV[a + 2 * n]) then
      return { false }
    end
  end
  changed = true
  local indexes = {}
  for n, change in ipairs(changes) do
    local key, text, kind, ttl = KEYS[k + n], ARGV[a + 2 * n - 1], change[1], change[2]
    if kind == 'delete' then call('DEL', key)
    elseif kind == 'set' and ttl == 0 then call('SET', key, text)
    elseif kind == 'set' then call('SET', key, text, 'PX', ttl)
    else
      if ttl == 0 then call('ZREM', key, text) else call('ZADD', key, now + ttl, text) end
      indexes[key] = true
    end
  end
  for index in pairs(indexes) do pruneIndex(index) end
  return { true }
end

function run.publish(_, _, a)
  changed = true
  return { call('PUBLISH', ARGV[a + 1], ARGV[a + 2]) }
end

local results, outcomes, k, a = {}, {}, 0, 3
for n, operation in ipairs(operations) do
  local name, keys, texts, needsCapacity = operation[1], operation[2], operation[3], operation[4]
  local reads = name == 'get' or name == 'list'
  if previousResults and not reads then results[n] = previousResults[n]
  elseif full and needsCapacity then results[n] = 'full'
  else
    local ok, result = pcall(run[name], k, keys, a, operation[5], operation[6])
    results[n] = ok and result or type(result) == 'table' and result.err or tostring(result)
  end
  outcomes[n] = not reads and results[n]
  k, a = k + keys, a + texts
end
if changed then call('SET', idempotencyKey, cjson.encode(outcomes), 'PX', keepMs) end
return cjson.encode({ now, results })
`
