-- cudavec's side of the benchmark. For each row it prints `row, milliseconds, checksum`, or
-- `row, error, message`, separated by tabs. A program adds its peak memory, and a step also its
-- launches and the bytes of its inputs and results.
--   lua5.4 rows.lua [--shrink K] [--compiled] [--untimed | --first] [ROW...]
-- With --first, a step has only the time of its first call.
-- K, a multiple of 6, divides sizes by 2^K.
-- NAME:ROW:DTYPE:SKIPPED:SHAPES, such as 101:6:int8:0:99x77,77, is a row's work on other inputs.
-- NAME:TABLE is a step, with a Step written in Lua.

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local inputs, programs, rows = require "inputs", require "programs", require "workloads"
local formulas = require "formulas"

-- A call that takes this long is steady enough to be timed once.
local SLOW_SECONDS = 0.1

local requests, k = { ... }, 0
if requests[1] == "--shrink" then
    k = math.tointeger(tonumber(requests[2]) or -1)
    assert(k and k >= 0 and k % 6 == 0, "--shrink takes a multiple of 6")
    requests = { select(3, ...) }
end
local compiled = requests[1] == "--compiled" and table.remove(requests, 1)
local untimed = requests[1] == "--untimed" and table.remove(requests, 1)
local only_first = requests[1] == "--first" and table.remove(requests, 1)
for number = 1, #requests == 0 and 32 or 0 do
    requests[number] = tostring(number)
end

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

---Milliseconds a call.
---@param work fun(...: cv.Array): cv.Array
---@param batch_ms number
---@param ... cv.Array
---@return number
local function time_calls(work, batch_ms, ...)
    -- The smallest sizes serve only to check results.
    local seconds = k < 12 and batch_ms / 1000 or 1e-6
    -- Two rounds find how many calls fill a batch, since a lone small call is mostly its wait.
    local calls, times = 1, {}
    for round = 1, 2 do
        local each = batch(work, calls, ...)
        if untimed or round == 2 and each > SLOW_SECONDS then
            return 1000 * each
        end
        calls = math.min(math.ceil(seconds / each), 2000)
    end
    for i = 1, 5 do
        times[i] = batch(work, calls, ...)
    end
    table.sort(times)
    return 1000 * times[3]
end

---@param row Row
---@param ... cv.Array
---@return number milliseconds, number checksum
local function measure(row, ...)
    local result = row.work(...):eval()
    local sum = inputs.checksum(row.checked and row.checked(result) or result)
    result:close()
    return time_calls(row.work, 40, ...), sum
end

---@class Step
---@field formula string
---@field options StepOptions
---@field inputs StepInput[]
---@field batch_ms number

---One call, after a full collection.
---@param work fun(...: cv.Array): cv.Array, ...
---@param checked? fun(result: cv.Array, ...: cv.Array): cv.Array
---@param ... cv.Array
---@return string sketches, integer peak_bytes, integer launches, integer least_bytes
local function examine(work, checked, ...)
    collectgarbage()
    cv.reset_memory_peak()
    local held, before = cv.memory_in_use(), cv.counters().launches
    local results = { work(...) }
    local peak, launches = cv.memory_peak() - held, cv.counters().launches - before

    local bytes, numbers = 0, {}
    for _, input in ipairs { ... } do
        bytes = bytes + input:nbytes()
    end
    for _, result in ipairs(results) do
        bytes = bytes + result:nbytes()
        for _, number in ipairs(inputs.sketch(checked and checked(result, ...) or result)) do
            numbers[#numbers + 1] = ("%.17g"):format(number)
        end
    end
    return table.concat(numbers, ","), peak, launches, bytes
end

---@param step Step
---@return number milliseconds, string sketches, integer ...
local function measure_step(step)
    local formula, options = assert(formulas.work[step.formula], "no such formula"), step.options
    local work = compiled and cv.compile(function(...) return formula(options, ...) end)
        or function(...) return cv.eval(formula(options, ...)) end
    local made = {}
    for i, wanted in ipairs(step.inputs) do
        made[i] = inputs.make_for_step(i - 1, wanted)
    end
    -- Kernels that make the inputs may still be compiling, and NVRTC would let them go first.
    local quiet = cv.clock() + (only_first and k < 12 and 0.3 or 0)
    repeat until cv.clock() >= quiet
    local first = batch(function(...) return (work(...)) end, 1, table.unpack(made))
    if only_first then
        return 1000 * first, "0"
    end
    local found = { examine(work, formulas.checked[step.formula], table.unpack(made)) }
    collectgarbage()
    return time_calls(work, step.batch_ms, table.unpack(made)), table.unpack(found)
end

---@param request string
---@return number milliseconds, number|string checksum, integer ...
local function answer(request)
    local step = request:match "^%w+:({.*})$"
    if step then
        return measure_step(assert(load("return " .. step, "step", "t", {}))())
    end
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
    return measure(row, table.unpack(made))
end

---@param ok boolean
---@param milliseconds any Or the error.
---@param sum number|string
---@param ... integer
---@return string
local function fields(ok, milliseconds, sum, ...)
    if not ok then
        return "error\t" .. milliseconds:gsub("%s+", " ")
    end
    sum = type(sum) == "string" and sum or ("%.17g"):format(sum)
    return table.concat({ ("%.6f"):format(milliseconds), sum, ... }, "\t")
end

for _, request in ipairs(requests) do
    print(request:match "^[^:]*", fields(pcall(answer, request)))
    io.stdout:flush()
    collectgarbage()
    if untimed then
        cv.trim_memory() -- other processes share the GPU
    end
end
