-- A tour: array code, then a picture sharpened through the flat interface.
--   lua5.4 demo.lua [input.pgm [output.pgm]]

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local netpbm = require "netpbm"

---Times `work`, which ends by queueing its kernels. The first run may compile them.
---@param label string
---@param work fun()
local function time(label, work)
    local milliseconds = {}
    for i = 1, 5 do
        cv.sync()
        local start = cv.clock()
        work()
        cv.sync()
        milliseconds[i] = 1000 * (cv.clock() - start)
    end
    local best = cv.array(milliseconds, { device = "cpu" }):amin():item()
    print(("  %-40s %8.3f ms  (first run %.1f ms)"):format(label, best, milliseconds[1]))
end

local function show_arrays()
    local a = cv.array { { 1, 2, 3 }, { 4, 5, 6 } }
    print "\na = cv.array{{1, 2, 3}, {4, 5, 6}}; print(a:matmul(a:t()))"
    print(a:matmul(a:t()))

    local n = cv.default_device() == "cpu" and 2 ^ 22 or 2 ^ 26
    local x, y = cv.eval(cv.rand(n, "float32"), cv.rand(n, "float32"))
    local function gelu()
        return (0.5 * x * (1 + cv.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))):eval()
    end
    print(("\nOn %d random float32 values:"):format(n))
    time("GELU written out, fused into one kernel", gelu)
    cv.set_fusion(false)
    time("the same, one operation at a time", gelu)
    cv.set_fusion(true)
    local inside
    time("(x * x + y * y):lt(1):sum()", function()
        inside = (x * x + y * y):lt(1):sum():item()
    end)
    print(("  which puts pi at %.4f"):format(4 * inside / n))
end

---Soft rings and spokes.
---@return cv.Array picture, integer maxval
local function draw()
    local shape = { 1024, 1024 }
    local radius, angle = cv.radius_ramp(shape), cv.angle_ramp(shape)
    local pattern = cv.sin(radius ^ 2 / 3000) * cv.cos(9 * angle + radius / 60)
    return 0.5 + 0.25 * cv.tanh(3 * pattern), 255
end

---An unsharp mask: the picture, plus twice its difference from a blurred copy.
---@param picture cv.Array
---@return cv.Array
local function sharpen(picture)
    local bell = cv.exp(-cv.radius_ramp { 7, 7 } ^ 2 / 4.5)
    local mask = -2 * bell / bell:sum()
    mask[{ 4, 4 }] = mask[{ 4, 4 }] + 3

    local padded = picture:pad({ 3, 3, 3, 3 }, "edge"):contiguous()
    local result = cv.empty(picture:shape())
    local rows, columns = padded:shape(1), padded:shape(2)
    local data, weights, out = padded:borrow(), mask:borrow(), result:borrow()
    time("cv.flat.Cuda_Conv2d with a 7 x 7 mask", function()
        cv.flat.Cuda_Conv2d(0, rows, columns, 7, 7, data, weights, out)
    end)
    padded:unborrow()
    mask:unborrow()
    result:unborrow()
    return result
end

---Lua cannot tell whether two paths name one file, but one file has the same contents.
---@param a string
---@param b string
---@return boolean
local function same_contents(a, b)
    local first, second = io.open(a, "rb"), io.open(b, "rb")
    local same = first ~= nil
        and second ~= nil
        and first:seek "end" == second:seek "end"
        and first:seek "set" == second:seek "set"
        and first:read "*a" == second:read "*a"
    for _, file in pairs { first, second } do
        file:close()
    end
    return same
end

---@param input? string
---@param output? string
local function main(input, output, ...)
    if select("#", ...) > 0 or input == "--help" then
        error("usage: demo.lua [input.pgm [output.pgm]]", 0)
    end
    local picture, maxval = (input and netpbm.read or draw)(input)
    if not output then
        output = input and same_contents(input, "sharpened.pgm") and "sharpened-again.pgm"
            or "sharpened.pgm"
    end
    if input and same_contents(input, output) then
        error(("%s is the input, or a copy of it: name another output"):format(output), 0)
    end

    print(("cudavec %s on %s: %s"):format(cv.version(), cv.default_device(), cv.device_name()))
    if cv.cpu_reason() ~= "" then
        print(("No GPU is in use: %s"):format(cv.cpu_reason()))
    end
    show_arrays()

    if not input then
        netpbm.write("drawn.pgm", picture)
    end
    print(("\nOn %s, %d x %d:"):format(input or "drawn.pgm", picture:shape(2), picture:shape(1)))
    netpbm.write(output, sharpen(picture), maxval)
    print("Wrote " .. output)
end

local ok, message = pcall(main, ...)
if not ok then
    io.stderr:write("demo: ", message, "\n")
    os.exit(1, true)
end
