#!lua
-- Store a deck, unless the one in place is for a newer profile or from newer data.
-- KEYS[1]  the viewer's deck
-- ARGV[1]  the encoded deck   ARGV[2]  its lifetime, seconds
-- Reply    1 if stored, 0 if refused
local held = redis.call('GETRANGE', KEYS[1], 0, 11)
if #held == 12 then
    local held_version, held_as_of = struct.unpack('<I4d', held)
    local version, as_of = struct.unpack('<I4d', ARGV[1])
    if version < held_version or (version == held_version and as_of < held_as_of) then
        return 0
    end
end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
return 1
