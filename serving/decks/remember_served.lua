#!lua
-- Note where some served cards came from, and give each its place in the session. A card that is
-- served again keeps its place. A full hash first forgets all but the cards still held.
-- KEYS[1]  the viewer's served hash
-- KEYS[2]  their session: when it began, and how many cards it has been served
-- ARGV[1]  the hash's lifetime, seconds   ARGV[2]  the pause that ends a session, seconds
-- ARGV[3]  most fields   ARGV[4]  a list of the ids held
-- ARGV[5]  a list of the ids of at most 50 cards
-- ARGV[6]  their infra.store.served.Served, 12 bytes each
-- Reply    1
local began, count = struct.unpack('<I4I2',
    redis.call('GET', KEYS[2]) or struct.pack('<I4I2', redis.call('TIME')[1], 0))
local session, ids = struct.pack('<I4', began), {}
for id in string.gmatch(ARGV[5], '%d+') do ids[#ids + 1] = id end

local fields = {}
for i, old in ipairs(redis.call('HMGET', KEYS[1], unpack(ids))) do
    local place = old and old:sub(13) == session and old:sub(6, 7)
    if not place then
        place, count = struct.pack('<I2', count), math.min(count + 1, 32767)
    end
    local given = ARGV[6]:sub(12 * i - 11, 12 * i)
    local new = given:sub(1, 5) .. place .. given:sub(8) .. session
    if new ~= old then
        fields[#fields + 1] = ids[i]
        fields[#fields + 1] = new
    end
end
if #fields > 0 then
    if redis.call('HLEN', KEYS[1]) + #fields / 2 > tonumber(ARGV[3]) then
        local keep = {}
        for id in string.gmatch(ARGV[4] .. ARGV[5], '%d+') do keep[id] = true end
        for _, id in ipairs(redis.call('HKEYS', KEYS[1])) do
            if not keep[id] then redis.call('HDEL', KEYS[1], id) end
        end
    end
    redis.call('HSET', KEYS[1], unpack(fields))
end
redis.call('SET', KEYS[2], struct.pack('<I4I2', began, count), 'EX', ARGV[2])
return redis.call('EXPIRE', KEYS[1], ARGV[1])
