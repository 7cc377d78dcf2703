-- Spend from each of many allowances. It runs after spend.lua.
-- KEYS     per request: what its person has spent in this window
-- ARGV[1]  JSON: per request, its cost   ARGV[2]  allowance   ARGV[3]  window, seconds
-- Reply    per request: 0, or the seconds to wait
local replies = {}
for i, cost in ipairs(cjson.decode(ARGV[1])) do
    replies[i] = spend(KEYS[i], cost, ARGV[2], ARGV[3])
end
return replies
