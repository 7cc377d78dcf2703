-- Spend each request's swipes from its person's allowance, and find where their cards came from.
-- It runs after core/spend.lua.
-- KEYS     per request: what the person has spent in this window, and their hash of served cards
-- ARGV[1]  JSON: per request, its targets (100 at most) as strings
-- ARGV[2]  allowance   ARGV[3]  window, seconds
-- Reply    per request: the seconds to wait, or else the origin (or nil) of each target
local replies = {}
for i, targets in ipairs(cjson.decode(ARGV[1])) do
    local wait = spend(KEYS[2 * i - 1], #targets, ARGV[2], ARGV[3])
    replies[i] = wait > 0 and wait or redis.call('HMGET', KEYS[2 * i], unpack(targets))
end
return replies
