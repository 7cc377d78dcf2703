#!lua
-- Note where some served cards came from. A full hash first forgets all but the cards still held.
-- KEYS[1]  the viewer's served hash
-- ARGV[1]  its lifetime, seconds   ARGV[2]  most fields   ARGV[3]  ids held, joined by commas
-- ARGV[4...]  id, origin, id, origin... of at most 50 cards
-- Reply    1
if redis.call('HLEN', KEYS[1]) + (#ARGV - 3) / 2 > tonumber(ARGV[2]) then
    local keep = {}
    for id in string.gmatch(ARGV[3], '%d+') do keep[id] = true end
    for _, id in ipairs(redis.call('HKEYS', KEYS[1])) do
        if not keep[id] then redis.call('HDEL', KEYS[1], id) end
    end
end
redis.call('HSET', KEYS[1], unpack(ARGV, 4))
return redis.call('EXPIRE', KEYS[1], ARGV[1])
