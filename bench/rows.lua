-- cudavec's side of the benchmark. For each row it prints `row, milliseconds, checksum`, or
-- `row, error, message`, separated by tabs. A program adds its peak memory.
--   lua5.4 rows.lua [--shrink K] [ROW...]      K, a multiple of 6, divides the sizes by 2^K
-- NAME:ROW:DTYPE:SKIPPED:SHAPES, such as 101:6:int8:0:99x77,77, is a row's work on other inputs.

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local inputs, programs, rows = require "inputs", require "programs", require "workloads"

---Seconds a call.
---@param work fun(...: cv.Array): cv.Array
---@param calls integer
---@param ... cv.Array
---@return number
local function batch(work, calls, ...)
    cv.sync()
    local start = cv.clock()
    for _ = 1, calls do
        work(...):eval()
    end
    cv.sync()
    return (cv.clock() - start) / calls
end

---@param row Row
---@param seconds number The length of a batch.
---@param ... cv.Array
---@return number milliseconds, number checksum
local function measure(row, seconds, ...)
    local result = row.work(...):eval()
    local sum = inputs.checksum(row.checked and row.checked(result) or result)
    result:close()

    -- Two rounds find how many calls fill a batch, since a lone small call is mostly its wait.
    local calls, times = 1, {}
    for _ = 1, 2 do
        calls = math.min(math.ceil(seconds / batch(row.work, calls, ...)), 2000)
    end
    for i = 1, 5 do
        times[i] = batch(row.work, calls, ...)
    end
    table.sort(times)
    return 1000 * times[3], sum
end

---@param request string
---@param k integer
---@return number ...
local function answer(request, k)
    local number, dtype, skipped, shapes = request:match "^%w+:(%d+):(%w+):(%d+):(.+)$"
    number = tonumber(number or request)
    if programs.programs[number] then
        return programs.measure(number, k)
    end
    local row, made = assert(rows[number], "there is no such row"), {}
    for text in (shapes or ""):gmatch "[^,]+" do
        local shape = {}
        for extent in text:gmatch "%d+" do
            shape[#shape + 1] = tonumber(extent)
        end
        made[#made + 1] = inputs.make(#made, shape, dtype, tonumber(skipped))
    end
    for i, shape in ipairs(shapes and {} or row.inputs) do
        made[i] = inputs.make(i - 1, row.shrink(shape, k), row.dtype)
    end
    -- The smallest sizes serve only to check results.
    return measure(row, k < 12 and 0.04 or 1e-6, table.unpack(made))
end

local requests, k = { ... }, 0
if requests[1] == "--shrink" then
    k = math.tointeger(tonumber(requests[2]) or -1)
    assert(k and k >= 0 and k % 6 == 0, "--shrink takes a multiple of 6")
    requests = { select(3, ...) }
end
for number = 1, #requests == 0 and 32 or 0 do
    requests[number] = tostring(number)
end

for _, request in ipairs(requests) do
    local name, ok, milliseconds, sum, peak = request:match "^[^:]*", pcall(answer, request, k)
    if ok then
        print(("%s\t%.6f\t%.17g%s"):format(name, milliseconds, sum, peak and "\t" .. peak or ""))
    else
        print(("%s\terror\t%s"):format(name, (milliseconds:gsub("%s+", " "))))
    end
    io.stdout:flush()
    collectgarbage()
end
