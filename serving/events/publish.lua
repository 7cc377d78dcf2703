#!lua flags=allow-oom
-- Publish frames, in order. A script, because a Cluster pipeline refuses PUBLISH.
-- KEYS     the channels. They are no keys, but some hosted Redis refuses a script that has none.
-- ARGV[1]  JSON: per channel, its frames
-- Reply    per channel: how many were sent
local counts = {}
for i, frames in ipairs(cjson.decode(ARGV[1])) do
    for _, frame in ipairs(frames) do
        redis.call('PUBLISH', KEYS[i], frame)
    end
    counts[i] = #frames
end
return counts
