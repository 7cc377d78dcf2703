#!lua
-- Spend each request's swipes from its person's allowance, and find where their cards came from.
-- A refusal costs nothing.
-- KEYS     per request: what the person has spent in this window, and their hash of served cards
-- ARGV[1]  JSON: per request, its targets (100 at most) as strings
-- ARGV[2]  allowance   ARGV[3]  window, seconds
-- Reply    per request: the seconds to wait, or else the origin (or nil) of each target
local replies = {}
for i, targets in ipairs(cjson.decode(ARGV[1])) do
    local rate = KEYS[2 * i - 1]
    local spent = redis.call('INCRBY', rate, #targets)
    if spent == #targets then
        redis.call('EXPIRE', rate, ARGV[3])
    end
    if spent > tonumber(ARGV[2]) then
        redis.call('DECRBY', rate, #targets)
        replies[i] = math.max(1, redis.call('TTL', rate))
    else
        replies[i] = redis.call('HMGET', KEYS[2 * i], unpack(targets))
    end
end
return replies
