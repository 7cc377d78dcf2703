-- A script for wrk that replays a file of requests, and prints the fields of `Load` as JSON.
-- args[1]  the file: for each request, its length on a line and then its bytes
-- args[2]  requests a second, as a Poisson process; 0 for as many as the server takes
local ffi = require('ffi')
ffi.cdef('typedef struct { long s; long us; } timeval; int gettimeofday(timeval *, void *);')

local requests, sent, clock = {}, 0, ffi.new('timeval')

local function now_ms()
    ffi.C.gettimeofday(clock, nil)
    return tonumber(clock.s) * 1000 + tonumber(clock.us) / 1000
end

function init(args)
    local file = assert(io.open(args[1], 'rb'))
    for length in file:lines() do
        requests[#requests + 1] = file:read(tonumber(length))
    end
    local rate, due = tonumber(args[2]), nil
    if rate > 0 then
        -- One timetable for all connections: after a stall, what is overdue goes out at once.
        delay = function()
            due = (due or now_ms()) - math.log(1 - math.random()) * 1000 / rate
            return math.max(0, due - now_ms())
        end
    end
end

function request()
    sent = sent + 1
    return requests[(sent - 1) % #requests + 1]
end

function done(summary, latency)
    local e = summary.errors
    print(string.format('[%d, %f, %d, %f, %f]', summary.requests, summary.duration / 1e6,
        e.connect + e.read + e.write + e.status + e.timeout,
        latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
