#!lua
-- The opening of every script that applies a rate limit: spend part of an allowance that renews
-- with each window. A refusal costs nothing.
-- key      what has been spent in this window; one of the script's KEYS
-- Returns  0 if spent, or else the seconds until the next window
local function spend(key, cost, allowance, seconds)
    local spent = redis.call('INCRBY', key, cost)
    if spent == tonumber(cost) then
        redis.call('EXPIRE', key, seconds)
    end
    if spent <= tonumber(allowance) then
        return 0
    end
    redis.call('DECRBY', key, cost)
    return math.max(1, redis.call('TTL', key))
end
