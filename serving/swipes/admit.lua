-- Spend each request's swipes from its person's allowance, and find where their cards came from.
-- It runs after core/spend.lua.
-- KEYS     per request: what the person has spent in this window, and their hash of served cards
-- ARGV[1]  JSON: per request, its allowance, its window in seconds, and its targets as strings
-- Reply    per request: the seconds to wait, or else the origin (or nil) of each target
local replies = {}
for i, request in ipairs(cjson.decode(ARGV[1])) do
    local allowance, seconds, targets = unpack(request)
    local wait = spend(KEYS[2 * i - 1], #targets, allowance, seconds)
    replies[i] = wait > 0 and wait or redis.call('HMGET', KEYS[2 * i], unpack(targets))
end
return replies
