-- cv.scope and cv.keep.
local cv = require "cudavec"
local check = require "check"
local dialect = require "lua.dialect"
local case, same, raises = check.case, check.same, check.raises

local RELEASED = "released at the end of its scope"

local function released(x)
    raises(RELEASED, function()
        x:totable()
    end)
end

case("results are kept, in tables too, and the rest is released", function()
    local earlier, lost = cv.array { 1, 2 }, nil
    local first, nothing, nested, number = cv.scope(function(x, factor)
        lost = (x * factor):eval()
        local cycle = { { named = lost + 2 } }
        cycle.self = cycle
        return lost + 1, nil, cycle, 7
    end, earlier, 10)
    same({ first, nested[1].named, earlier }, { { 11, 21 }, { 12, 22 }, { 1, 2 } })
    assert(nothing == nil and number == 7 and select("#", cv.scope(function() end)) == 0)
    released(lost)
end)

case("memory goes at once, though the arrays are still referred to", function()
    collectgarbage()
    local before, all = cv.memory_in_use(), {}
    cv.reset_memory_peak()
    for i = 1, 50 do
        cv.scope(function()
            all[i] = cv.ones(1000):eval()
        end)
    end
    same({ #all, cv.memory_in_use() - before, cv.memory_peak() - before }, { 50, 0, 8000 })
end)

case("scopes nest, and keep outlasts them all", function()
    local passed, kept
    cv.scope(function()
        passed = cv.scope(function()
            kept = cv.keep(cv.ones(2))
            return cv.zeros(2)
        end)
        same(passed, { 0, 0 })
    end)
    released(passed)
    same(kept, { 1, 1 })
    raises("x must be an array", function()
        cv.keep(1)
    end)
    raises("f must be a function", function()
        cv.scope(kept)
    end)
end)

case("an error ends the scope, and goes on as it was", function()
    local lost
    local problem = {}
    local ok, caught = pcall(cv.scope, function()
        lost = cv.ones(2)
        error(problem)
    end)
    assert(not ok and caught == problem)
    released(lost)
    local later = cv.ones(2)
    cv.scope(function() end)
    same(later, { 1, 1 })
end)

case("a yield is refused, and a coroutine inside a scope works", function()
    local lost
    local ok, message = coroutine.resume(coroutine.create(function()
        cv.scope(function()
            lost = cv.ones(2)
            coroutine.yield()
        end)
    end))
    assert(not ok and message:find "yield", message)
    released(lost)
    local function produce()
        coroutine.yield(cv.ones(2))
    end
    same(cv.scope(coroutine.wrap(produce)), { 1, 1 })
end)

case("close and the collector agree with a scope", function()
    local lost
    local closed = cv.scope(function()
        local x = cv.ones(2)
        lost = { x + 1, x + 2 }
        cv.ones(3)
        collectgarbage()
        x:close()
        return x
    end)
    raises("closed", function()
        closed:totable()
    end)
    lost[1]:close()
    released(table.remove(lost))
    collectgarbage()
end)

case("every function refuses a released array, or does without its values", function()
    local lost
    cv.scope(function()
        lost = cv.ones { 2, 2 }
    end)
    local open, refusals = cv.ones { 2, 2 }, 0
    for name, call in pairs(cv) do
        if type(call) == "function" and name ~= "close" then
            for _, arguments in ipairs { { lost }, { lost, 1 }, { lost, open }, { open, lost } } do
                local ok, message = pcall(call, dialect.unpack(arguments))
                refusals = refusals + (not ok and message:find(RELEASED) and 1 or 0)
            end
        end
    end
    assert(refusals > 600, refusals)
    for _, use in ipairs {
        function() return lost[1][1] end,
        function() lost[1] = 0 end,
        function() return 2 * lost end,
        function() return lost == open end,
        function() local _ = tostring(lost) end,
    } do
        raises(RELEASED, use)
    end
end)

check.finish()
