-- The costs that fall on the host: a small compiled call, and large transfers. See host.py.

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local batch = require "batch"

---Prints the median of five.
---@param title string
---@param calls integer
---@param work fun()
local function report(title, calls, work)
    local times = {}
    for i = 0, 5 do
        cv.trim_memory "cpu"
        times[math.max(i, 1)] = 1000 * batch(work, calls)
    end
    table.sort(times)
    print(("%-62s%10.4g"):format(title, times[3]))
end

local state, x = cv.zeros({ 64, 64 }, "float32"):eval(), cv.rand({ 64, 64 }, "float32"):eval()

---Three kernels.
---@param a cv.Array
---@return cv.Array
local function small(a)
    local rows = (a - a:mean(2, true)):tanh()
    return (rows - rows:amax(1, true)):sum(2)
end

local giving = cv.compile(small)
local in_place = cv.compile(function(a) state[1] = small(a + state) end)
report("three small kernels, plain", 2000, function() small(x):eval() end)
report("the same compiled, with a new result", 2000, function() giving(x) end)
report("the same compiled, in place", 2000, function() in_place(x) end)

local BYTES = 1 << 30
local here = cv.ones(BYTES, "uint8", "cpu"):eval()
local there = here:to(cv.default_device()):eval()
report("upload of 1 GiB", 1, function() there:copy_(here) end)
report("download of 1 GiB, into memory that is in use", 1, function() here:copy_(there) end)
report("download of 1 GiB, into new memory", 1, function() there:to "cpu" end)
