#!lua flags=allow-oom
-- Publish frames, in order. One call, because a Cluster pipeline refuses PUBLISH.
-- ARGV     channel, frame, channel, frame, ...
-- Reply    0
for i = 1, #ARGV, 2 do
    redis.call('PUBLISH', ARGV[i], ARGV[i + 1])
end
return 0
