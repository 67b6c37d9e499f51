-- cv.compile means what its function means.
local cv = require "cudavec"
local check = require "lua.check"
local dialect = require "lua.dialect"
local case, same, raises = check.case, check.same, check.raises

local function counted(f)
    local count = { runs = 0 }
    return cv.compile(function(...)
        count.runs = count.runs + 1
        return f(...)
    end), count
end

case("it runs once for each signature", function()
    local f, count = counted(function(x, t) return x * t.k, nil, { t.name, x } end)
    local rows = cv.arange(6, "float64"):reshape(3, 2)
    for i = 1, 3 do
        local y, nothing, more = f(rows[i], { k = 2, name = "a" })
        same({ y, more[1], more[2] }, { rows[i] * 2, "a", rows[i] })
        assert(nothing == nil and not more[2]:shares_storage(rows))
    end
    same(count.runs, 1)
    for runs, arguments in ipairs {
        { rows:column(1), { k = 2, name = "a" } }, { rows[1]:float(), { k = 2, name = "a" } },
        { rows[1], { k = 0.5, name = "a" } }, { rows[1], { k = 2 } }, { rows[1], { k = 0 / 0 } },
        { rows[1], { k = cv.ones {} } }, { rows[1]:rename "x", { k = 2 } },
    } do
        f(dialect.unpack(arguments))
        f(dialect.unpack(arguments))
        same(count.runs, 1 + runs)
    end
    same(1 / f(cv.ones {}, { k = 0.0 }):item(), math.huge)
    same(1 / f(cv.ones {}, { k = -1 / math.huge }):item(), -math.huge)
end)

case("settings are in the signature, and programs are bounded", function()
    local f, count = counted(function() return cv.zeros(1) end)
    f()
    cv.set_default_dtype "float32"
    local narrow = f()
    cv.set_default_dtype "float64"
    same({ narrow:dtype(), f():dtype(), count.runs }, { "float32", "float64", 2 })
    for k = 1, 40 do
        f(k)
    end
    f()
    same(count.runs, 43)
end)

case("sharing is in the signature", function()
    local kept = cv.array { 1, 2, 3 }
    local function f(a, b)
        a:add_(10)
        return b + kept[{ { 1, 2 } }]
    end
    local compiled = cv.compile(f)
    for _, starts in ipairs { { 1 }, { 1, 1 }, { 1, 2 }, { 2, 1 }, { 2, 2 }, { nil, 2 }, {} } do
        for _, in_kept in ipairs { false, true } do
            local seen = {}
            for k, call in ipairs { f, compiled } do
                kept:copy_(cv.array { 1, 2, 3 })
                local x = in_kept and kept or cv.array { 5, 6, 7 }
                local a, b = (starts[1] and x or x + 1):narrow(1, starts[1] or 1, 2),
                    (starts[2] and x or x + 2):narrow(1, starts[2] or 1, 2)
                seen[k] = { call(a, b):totable(), x:totable(), kept:totable() }
            end
            same(seen[2], seen[1])
        end
    end
end)

case("what it closes over is read afresh, written, and kept alive", function()
    local step, state
    do
        local rate = cv.array { 1 }
        state = cv.zeros(1)
        step = cv.compile(function()
            local fresh = cv.array { 100 }
            return state:add_(rate) + fresh:add_(1)
        end)
        step()
        rate:fill_(2):close()
    end
    collectgarbage()
    local earlier, first = state * 1, step()
    same({ earlier, first, step(), state }, { { 1 }, { 104 }, { 106 }, { 5 } })
end)

case("results are independent", function()
    local a, b = cv.compile(function(x)
        local y = x + 1
        return y, y
    end)(cv.zeros(1))
    same({ a:add_(1), b }, { { 2 }, { 1 } })
end)

case("random numbers are those of the same calls", function()
    local function f()
        return cv.cat { cv.rand(3), cv.randn(5), cv.ones(4):dropout(), cv.randint(0, 9, 2) + 0.5 }
    end
    local seen = {}
    for k, call in ipairs { f, cv.compile(f) } do
        cv.manual_seed(5)
        seen[k] = { call(), cv.rand(1), call() }
        cv.manual_seed(6)
        seen[k][4] = call()
    end
    same(seen[2], seen[1])
end)

case("no write follows a failed check", function()
    local before, after = cv.zeros(2), cv.zeros(2)
    local f = cv.compile(function(positions)
        before:add_(1)
        local picked = before[positions]
        after:add_(1)
        after[positions] = picked * 10
    end)
    raises("position 1000000 is out of range", function() f(cv.array({ 1000000 }, "int64")) end)
    same({ before, after }, { { 1, 1 }, { 0, 0 } })
    f(cv.array({ -1 }, "int64"))
    same({ before, after }, { { 2, 2 }, { 1, 20 } })
end)

case("positions count from 1 or from the end", function()
    local x = cv.array { 10, 20, 30 }
    local f = cv.compile(function(positions) return x[positions] end)
    same(f(cv.array({ 1, 3, -1, -3 }, "int32")), { 10, 30, 30, 10 })
    local cases = { { 0, "int32" }, { 4, "int64" }, { -4, "int8" }, { 0, "uint8" }, { 4, "uint8" } }
    for _, bad in ipairs(cases) do
        raises(("position %d is out of range"):format(bad[1]), function()
            f(cv.array({ 2, bad[1] }, bad[2]))
        end)
    end
end)

case("repeated checks of equal positions each keep their extent", function()
    local long, short = cv.array { 10, 20, 30 }, cv.array { 1, 2 }
    local f = cv.compile(function(i) return long[i + 1] + long[i + 1] + short[i + 1] end)
    same(f(cv.array({ 0, 1 }, "int64")), { 21, 42 })
    raises("position 3 is out of range for an extent of 2", function()
        f(cv.array({ 0, 2 }, "int64"))
    end)
end)

case("what cannot be compiled is an error that names the call", function()
    local x, block, escaped = cv.array { 1, 2 }, cv.flat.CudaMalloc(16), nil
    for cause, f in pairs {
        ["item: reading a value to the host"] = function(it) return it:sum():item() end,
        ["nonzero: a result whose size"] = cv.nonzero,
        ["borrow: borrowing"] = cv.borrow,
        ["cv_manual_seed: seeding"] = function() cv.manual_seed(1) end,
        ["Cuda_Add: using memory by its address"] = function()
            cv.flat.Cuda_Add(0, 2, block, block, block)
        end,
        ["cannot change a table"] = function(it, t) t.x = it end,
        ["own error"] = function(it)
            escaped = it:add_(1) + 1
            error "own error"
        end,
    } do
        local ok, message = pcall(cv.compile(f), x, {})
        assert(not ok and message:find(cause, 1, true), message)
        same(x + 1, { 2, 3 })
    end
    cv.flat.CudaFree(block)
    raises("escaped from a compiled function", function() escaped:sum() end)
end)

case("compiled functions call each other, and are differentiated", function()
    local square = cv.compile(function(x) return x * x end)
    local fourth = cv.compile(function(x) return square(square(x)) end)
    same({ fourth(cv.array(2)), cv.grad(fourth)(2), cv.compile(cv.grad(fourth))(cv.array(3)) },
        { 16, 32, 108 })
end)

if cv.default_device() ~= "cpu" then
    case("kernels of one's own", function()
        local twice = cv.elementwise_kernel({ "x" }, "2 * x")
        local add = cv.raw_kernel([[
        extern "C" __global__ void add(double *to, const double *x, double k) {
            to[threadIdx.x] += k * x[threadIdx.x];
        }]], "add")
        local total = cv.zeros(2)
        local f = cv.compile(function(x, positions)
            add({ grid = 1, block = 2 }, total, twice(x[positions]), 10)
        end)
        f(cv.array { 1, 2 }, cv.array({ 1, 2 }, "int64"))
        f(cv.array { 3, 4 }, cv.array({ 2, 1 }, "int64"))
        raises("position 3", function() f(cv.array { 3, 4 }, cv.array({ 3, 1 }, "int64")) end)
        same(total, { 100, 100 })
    end)
end

case("temporaries share memory, and an update in place needs none", function()
    local x = cv.rand(2 ^ 14):eval()
    local function peak_of(f)
        f(x)
        collectgarbage()
        local before = cv.memory_in_use()
        cv.reset_memory_peak()
        f(x)
        return (cv.memory_peak() - before) / 2 ^ 17
    end
    same(peak_of(cv.compile(function(it) it:mul_(0.5):add_(it) end)), 0)
    same(peak_of(cv.compile(function(it)
        for _ = 1, 20 do
            local _ = it:cumsum(1)
            it = (it + 1):eval()
        end
        return it
    end)), 3)
end)

case("running out of memory has no effect", function()
    local x = cv.zeros(2 ^ 14):eval()
    local f = cv.compile(function() return x:add_(1):cumsum(1) end)
    collectgarbage()
    cv.set_memory_limit(cv.memory_in_use() + 1000)
    local ok, message = pcall(f)
    cv.set_memory_limit(0)
    assert(not ok and message:find "out of memory", message)
    same({ x:sum(), f()[-1] }, { 0, 2 ^ 14 })
end)

check.finish()
