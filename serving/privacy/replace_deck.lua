#!lua flags=allow-oom
-- Replace a deck if it is still the one that was read, and keep its expiry.
-- The replacement is the shorter, so this may run when Redis is full.
-- KEYS[1]  the viewer's deck
-- ARGV[1]  the deck as it was read   ARGV[2]  its replacement
-- Reply    1 if replaced, 0 if it had changed or gone
if redis.call('GET', KEYS[1]) ~= ARGV[1] then
    return 0
end
redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL')
return 1
