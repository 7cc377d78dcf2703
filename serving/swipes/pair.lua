#!lua
-- Note committed likes, and say which have met a like the other way. Two likes that commit
-- together cannot see each other in Postgres; here one of them is second. This only proposes a
-- match, so a like that was since undone does no harm, and a repeat gets the same answer.
-- KEYS     per like: its pair, holding the side that liked first, or "both"
-- ARGV[1]  JSON: per like, the swiper's side, "low" or "high"
-- ARGV[2]  lifetime of a pair key, seconds
-- Reply    per like: 1 if both sides have liked, or else 0
local replies = {}
for i, side in ipairs(cjson.decode(ARGV[1])) do
    local first = redis.call('SET', KEYS[i], side, 'NX', 'GET', 'EX', ARGV[2])
    replies[i] = (first and first ~= side) and 1 or 0
    if replies[i] == 1 then
        redis.call('SET', KEYS[i], 'both', 'EX', ARGV[2])
    end
end
return replies
