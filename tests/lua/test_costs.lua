-- What everyday expressions cost, in kernels and in memory, when Lua keeps their temporaries alive.
local cv = require "cudavec"
local check = require "check"

local SIDE = 512
local a, b = cv.rand({ SIDE, SIDE }, "float32"):eval(), cv.rand({ SIDE, SIDE }, "float32"):eval()

-- The launches and copies that a result takes, and the most memory that it needs beside its own.
local function cost(work)
    collectgarbage()
    cv.reset_memory_peak()
    local before, used = cv.counters(), cv.memory_in_use()
    local result = work():eval()
    local after = cv.counters()
    local steps = after.launches + after.copies - before.launches - before.copies
    return steps, cv.memory_peak() - used - result:nbytes()
end

local inner, before, after = { 2, -2 }, { 1, -3 }, { 3, -1 }
local single_kernels = {
    gelu = function()
        return 0.5 * a * (1 + cv.tanh(0.7978845608 * (a + 0.044715 * a * a * a)))
    end,
    ["a shared term"] = function()
        local spread = 0.3 * b:sqrt()
        local d = (a:log() + 0.065 * b) / spread
        return a * d:erf() - cv.exp(-0.02 * b) * (d - spread):erf()
    end,
    ["shifted slices"] = function()
        return (a[{ before, inner }] + a[{ after, inner }] + a[{ inner, before }]) / 3
    end,
    ["a matrix and a row"] = function() return a + b[1] end,
    ["a transposed copy"] = function() return a:t():contiguous() end,
    ["a padded array"] = function() return a:pad({ 1, 1, 2, 2 }, "reflect") * 2 end,
    ["a triangle"] = function() return a:tril() + b:flip(1) end,
    ["a masked fill"] = function() return a:masked_fill(b:gt(0.5), 0) end,
    ["a roll"] = function() return a:roll({ 7, 255 }, { 1, 2 }) end,
    ["a sum of rolls"] = function() return a:roll(1, 1) + a:roll(-1, 2) - 2 * a end,
}
for name, work in pairs(single_kernels) do
    check.case(name .. " is one kernel that allocates only its result", function()
        check.same({ cost(work) }, { 1, 0 })
    end)
end

local single_passes = {
    ["a sum of squares"] = function() return cv.sum((a - b) * (a - b)) end,
    ["a position"] = function() return (a * b):argmax() end,
    ["a count"] = function() return a:gt(b):count_nonzero() end,
    ["a dot product"] = function() return (a[1] + 1):dot(b[2]) end,
}
for name, work in pairs(single_passes) do
    check.case(name .. " stores only partial results", function()
        local steps, spare = cost(work)
        check.at_most(steps, 3)
        check.at_most(spare, a:nbytes() / 32)
    end)
end

check.case("reading through a mask does not store the mask", function()
    local mask = a:gt(0.5)
    local steps = cost(function() return a[mask] end)
    check.at_most(steps, 2)
    assert(mask:is_pending())
end)

check.case("an update in place is one kernel and allocates nothing", function()
    local x = a:clone():eval()
    check.same({ cost(function() return x:add_(0.5 * b:exp()) end) }, { 1, -x:nbytes() })
end)

check.finish()
