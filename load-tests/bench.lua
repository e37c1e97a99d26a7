-- For wrk, run by `npm run bench`: fills one request template from each line of a file of students.
-- Arguments: the file, the template, how many lines to use before starting again, how many to skip.
local students, template, lines, start
local used = 0

function init(args)
  students, template, lines = assert(io.open(args[1])), args[2], tonumber(args[3])
  start = (#students:read('*l') + 1) * tonumber(args[4]) -- every line is as long as the first
end

function request()
  if used % lines == 0 then students:seek('set', start) end
  used = used + 1
  local id, course, token = students:read('*l'):match('(%d+) (%d+) (.+)')
  return (template:gsub('<(%a+)>', { student = id, course = course, token = token }))
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answers":%d,"refusals":%d,"failures":%d,"seconds":%f,"p50Ms":%f,"p99Ms":%f}',
    summary.requests, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
