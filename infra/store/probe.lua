#!lua
-- Do what our other scripts do, so as to be refused if they would be. The first line needs Redis 7,
-- and makes a Redis that is full or read-only refuse the script.
-- KEYS[1]  a key that nothing reads   KEYS[2]  a channel that nobody hears
redis.call('SET', KEYS[1], '', 'PX', 1)
redis.call('PUBLISH', KEYS[2], '')
return 1
