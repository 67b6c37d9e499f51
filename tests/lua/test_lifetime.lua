-- Closing, and the collections that the module runs itself.
local cv = require "cudavec"
local check = require "check"
local dialect = require "lua.dialect"
local case, same, raises, at_most = check.case, check.same, check.raises, check.at_most

local on_gpu = cv.default_device() ~= "cpu"
local LARGE = on_gpu and 2 ^ 29 or 2 ^ 24 -- bytes, past the allowance for garbage

local function block(bytes)
    return (cv.ones(bytes / 4, "float32"):eval())
end

local function settle()
    collectgarbage()
    collectgarbage()
    cv.reset_memory_peak()
    return cv.memory_in_use()
end

-- Lua's own collector is stopped, so that each collection is the module's.
local function count_collections(body)
    local count, counting = 0, true
    local function watch()
        dialect.drop(function()
            if counting then
                count = count + 1
                watch()
            end
        end)
    end
    collectgarbage "stop"
    watch()
    body()
    counting = false
    collectgarbage "restart"
    return count
end

local function case_with_limit(name, bytes, body)
    cv.set_memory_limit(settle() + bytes)
    case(name, body)
    cv.set_memory_limit(0)
end

-- Before 5.4 the only mode is the incremental one.
local modes = { "incremental", dialect.version >= 5.4 and "generational" or nil }
local set_mode = #modes > 1 and collectgarbage or function() end

check.since(5.4, "<close> frees at once", [[
    local cv, check = ...
    local before = cv.memory_in_use()
    do
        local a <close> = cv.ones(512):eval()
        check.same(cv.memory_in_use() - before, a:nbytes())
    end
    check.same(cv.memory_in_use(), before)
]])

case("close frees at once, and views keep their storage", function()
    local before = settle()
    local a = block(4096)
    local view = a[{ { 1, 2 } }]
    a:close()
    same({ view, cv.memory_in_use() - before >= 4096 }, { { 1, 1 }, true })
    view:close()
    view:close()
    same(cv.memory_in_use(), before)
end)

case("a closed array is an error wherever it goes", function()
    local a, open = block(8), block(8)
    a:close()
    for _, use in ipairs {
        function() return a + 1 end,
        function() return a[1] end,
        function() return open[a] end,
        function() return #a end,
        function() return a == open end,
        function() return a < open end,
        function() a[1] = 0 end,
        function() open[1] = a end,
        function() return (tostring(a)) end,
    } do
        raises("closed array", use, a)
    end
    assert(cv.is_array(a))
end)

case("a borrowed array outlives its last reference", function()
    local before = settle()
    local weak = setmetatable({ block(4096) }, { __mode = "v" })
    local address = weak[1]:borrow()
    settle()
    same(cv.wrap(address, 2, "float32"), { 1, 1 })
    weak[1]:unborrow()
    same(settle(), before)
end)

case("large garbage keeps a peak of a few arrays", function()
    local before = settle()
    count_collections(function()
        local a, b = block(LARGE), block(LARGE)
        for _ = 1, 12 do
            local r = a + b
            r:eval()
        end
    end)
    at_most(cv.memory_peak() - before, 4 * LARGE)
end)

case("a loop of 2,000 large temporaries peaks at a few arrays", function()
    local a = block(LARGE)
    local before = settle()
    for _ = 1, 2000 do
        a:empty_like():eval()
    end
    at_most(cv.memory_peak() - before, 3 * LARGE)
end)

check.since(5.4, "a generational collector frees young garbage early", function()
    collectgarbage "generational"
    local a = block(8 * 2 ^ 20)
    local before = settle()
    for _ = 1, 50 do
        (a + 1):eval()
    end
    at_most(cv.memory_peak() - before, 4 * (8 * 2 ^ 20))
end)

case("its steps leave no old garbage to pile up", function()
    local a, most, recent = block(64), 0, {} -- luacheck: ignore 241
    settle()
    local heap = collectgarbage "count"
    for i = 1, 100000 do
        recent[i % 1000 + 1] = { a[{}] }
        most = math.max(most, collectgarbage "count")
    end
    at_most(most - heap, 4096)
end)

case("an incremental collector is not run at each call, and keeps its mode", function()
    set_mode "incremental"
    local a = block(LARGE / 32)
    local before = settle()
    local collections = count_collections(function()
        for _ = 1, 200 do
            (a + 1):eval()
        end
    end)
    assert(collections >= 1)
    at_most(collections, 20)
    at_most(cv.memory_peak() - before, LARGE * 5 / 4)
    same(set_mode "generational" or "incremental", "incremental")
end)

case("views do not pile up, in either mode of the collector", function()
    local a = block(64)
    for _, mode in ipairs(modes) do
        set_mode(mode)
        settle()
        local heap, most = collectgarbage "count", 0
        for _ = 1, 100000 do
            local _ = a[{}]
            most = math.max(most, collectgarbage "count")
        end
        at_most(most - heap, 4096)
    end
end)

case_with_limit("a call that runs out of memory collects, and is repeated", 10 * 2 ^ 16, function()
    count_collections(function()
        block(4 * 2 ^ 16)
        same(block(8 * 2 ^ 16):sum():item(), 2 ^ 17)
    end)
    local kept = block(4 * 2 ^ 16)
    raises("eval: ", block, 8 * 2 ^ 16)
    same(kept:sum():item(), 2 ^ 16)
end)

case_with_limit("in-place forms need no second buffer", 10 * 2 ^ 16, function()
    local a = block(6 * 2 ^ 16)
    local allocations = cv.counters().allocations
    a:mul_(2):add_(a):clamp_(0, 3):div_(2):round_()
    same(cv.counters().allocations, allocations)
    same(a[-1], 2)
end)

case("failed calls hold no memory", function()
    local before = settle()
    local a, integers = block(4096), cv.zeros(1024, "int32"):eval()
    collectgarbage "stop"
    assert(not pcall(cv.add_, integers, a) and not pcall(cv.clamp_, integers, a))
    assert(not pcall(cv.cat, { a, 1, print }) and not pcall(function() return a < a end))
    a:close()
    integers:close()
    same(cv.memory_in_use(), before)
    collectgarbage "restart"
end)

-- Each allocation then takes the collector through much of a cycle.
local function case_with_eager_collector(name, body)
    set_mode "incremental"
    local fastest = dialect.version >= 5.5 and 0 or 1000
    local pause, speed = dialect.tune("pause", 0), dialect.tune("stepmul", fastest)
    collectgarbage()
    case(name, body)
    dialect.tune("pause", pause)
    dialect.tune("stepmul", speed)
end

case_with_eager_collector("a finalizer may close an argument in the middle of a call", function()
    local outcomes = { [true] = 0, [false] = 0 }
    for i = 1, 600 do
        local a, list = cv.ones(2, "float32", "cpu"), {}
        for j = 1, 2 ^ (i % 11) do
            list[j] = a
        end
        collectgarbage(i % 7 == 0 and "stop" or "restart")
        dialect.drop(function() a:close() end)
        local ok, result = pcall(i % 2 == 0 and cv.stack or cv.cat, list)
        assert(not ok or result:numel() == 2 * #list)
        outcomes[ok] = outcomes[ok] + 1
    end
    assert(outcomes[true] > 0 and outcomes[false] > 0, outcomes[true])
end)

case_with_eager_collector("a collection in the middle of a call frees nothing in use", function()
    local function fresh(value)
        return cv.full(2, value, "float32", "cpu")
    end
    local collections = 0
    local function watch()
        collections = collections + 1
        if collections < 100 then
            dialect.drop(watch)
        end
    end
    watch()
    for i = 1, 2000 do
        local parts = cv.cat { fresh(i), fresh(1) + fresh(2) }:split(2)
        same(cv.stack { parts[2], parts[1] }[{ cv.array({ 2 }, "int64", "cpu"), 1 }], { i })
        same(fresh(i):add_(fresh(1)):to("float64"):dot(fresh(2):double()), 4 * i + 4)
        if collections == 100 then
            return
        end
    end
    error("only " .. collections .. " collections ran")
end)

case("finalizers may use arrays, even as the state closes", function()
    local sums = 0
    for _ = 1, 20 do
        dialect.drop(function()
            local sum = block(LARGE / 4):sum():item()
            sums = sums + (sum == LARGE / 16 and 1 or 0)
        end)
    end
    settle()
    same(sums, 20)
    collectgarbage "stop"
    dialect.drop(function() -- Lua finalizes nothing that is made while it closes
        local x = cv.ones(2)
        x:add(1):close()
        x:close()
    end)
end)

check.finish()
