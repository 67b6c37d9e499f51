-- Closing, and the collections that the module runs itself.
local cv = require "cudavec"
local check = require "check"
local case, same, raises, at_most = check.case, check.same, check.raises, check.at_most

local on_gpu = cv.default_device() ~= "cpu"
local LARGE = on_gpu and 1 << 29 or 1 << 24 -- bytes, past the allowance for garbage

local function block(bytes)
    return cv.ones(bytes // 4, "float32"):eval()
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
        setmetatable({}, {
            __gc = function()
                if counting then
                    count = count + 1
                    watch()
                end
            end,
        })
    end
    collectgarbage "stop"
    watch()
    body()
    counting = false
    collectgarbage "restart"
    return count
end

local function with_limit(bytes)
    cv.set_memory_limit(settle() + bytes)
    return setmetatable({}, { __close = function() cv.set_memory_limit(0) end })
end

case("<close> frees at once, and views keep their storage", function()
    local before = settle()
    local view
    do
        local a <close> = block(4096)
        view = a[{ { 1, 2 } }]
    end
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
        function() return a < 1 end,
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

case("a generational collector frees young garbage early", function()
    collectgarbage "generational"
    local a = block(8 << 20)
    local before = settle()
    for _ = 1, 50 do
        (a + 1):eval()
    end
    at_most(cv.memory_peak() - before, 4 * (8 << 20))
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
    collectgarbage "incremental"
    local a = block(LARGE // 32)
    local before = settle()
    local collections = count_collections(function()
        for _ = 1, 200 do
            (a + 1):eval()
        end
    end)
    assert(collections >= 1)
    at_most(collections, 20)
    at_most(cv.memory_peak() - before, LARGE * 5 // 4)
    same(collectgarbage "generational", "incremental")
end)

case("views do not pile up, in either mode of the collector", function()
    local a = block(64)
    for _, mode in ipairs { "incremental", "generational" } do
        collectgarbage(mode)
        settle()
        local heap, most = collectgarbage "count", 0
        for _ = 1, 100000 do
            local _ = a[{}]
            most = math.max(most, collectgarbage "count")
        end
        at_most(most - heap, 4096)
    end
end)

case("a call that runs out of memory collects, and is repeated", function()
    local _ <close> = with_limit(10 << 16)
    count_collections(function()
        block(4 << 16)
        same(block(8 << 16):sum():item(), 2 << 16)
    end)
    local kept = block(4 << 16)
    raises("eval: ", block, 8 << 16)
    same(kept:sum():item(), 1 << 16)
end)

case("in-place forms need no second buffer", function()
    local _ <close> = with_limit(10 << 16)
    local a = block(6 << 16)
    local allocations = cv.counters().allocations
    a:mul_(2):add_(a):clamp_(0, 3):div_(2):round_()
    same(cv.counters().allocations, allocations)
    same(a[-1], 2)
end)

case("failed calls hold no memory", function()
    local before = settle()
    do
        local a <close> = block(4096)
        local integers <close> = cv.zeros(1024, "int32"):eval()
        collectgarbage "stop"
        assert(not pcall(cv.add_, integers, a) and not pcall(cv.clamp_, integers, a))
        assert(not pcall(cv.cat, { a, 1, print }) and not pcall(function() return a < a end))
    end
    same(cv.memory_in_use(), before)
    collectgarbage "restart"
end)

case("a finalizer may close an argument in the middle of a call", function()
    local outcomes = { [true] = 0, [false] = 0 }
    collectgarbage("generational", 1)
    for i = 1, 3000 do
        local a = cv.ones(2, "float32", "cpu")
        setmetatable({}, { __gc = function() a:close() end })
        local ok, result = pcall(i % 2 == 0 and cv.stack or cv.cat, { a, a, a })
        assert(not ok or result:numel() == 6)
        outcomes[ok] = outcomes[ok] + 1
    end
    collectgarbage("generational", 20)
    assert(outcomes[true] > 0 and outcomes[false] > 0)
end)

check.finish()
