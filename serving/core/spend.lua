#!lua
-- Spend part of an allowance that renews with each window. A refusal costs nothing.
-- KEYS[1]  what has been spent in this window
-- ARGV[1]  cost   ARGV[2]  allowance   ARGV[3]  window, seconds
-- Reply    0 if spent, or else the seconds until the next window
if (redis.call('GET', KEYS[1]) or 0) + ARGV[1] > tonumber(ARGV[2]) then
    return math.max(1, redis.call('TTL', KEYS[1]))
end
redis.call('INCRBY', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[3], 'NX')
return 0
