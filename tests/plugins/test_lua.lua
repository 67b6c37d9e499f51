-- Plugins from Lua, with their kernels where there is a GPU.
local cv = require "cudavec"
local check = require "lua.check"
local dialect = require "lua.dialect"

local suffix = os.getenv "PLUGIN_SUFFIX"
local example = cv.load_plugin(os.getenv "EXAMPLE_PLUGIN")
local probe = cv.load_plugin("probe" .. suffix)

check.case("operations are the table's only keys", function()
    local names = {}
    for name in pairs(example) do
        names[#names + 1] = name
    end
    table.sort(names)
    check.same(names, { "collatz", "polar", "saxpy", "smooth" })
end)

check.case("they fuse", function()
    local x, y = cv.eval(cv.array({ 1, 2, 3 }, "float32"), cv.array({ 10, 20, 30 }, "float32"))
    local before = cv.counters().launches
    local z = (example.saxpy(2, -x, y) + 1):eval()
    check.same(cv.counters().launches - before, 1)
    check.same(z, { 9, 17, 25 })
    check.same(z:dtype(), "float32")
end)

check.case("operands and results", function()
    check.same({ example.polar(cv.array { 3, 4 }, 0) }, { { 3, 4 }, { 0, 0 } })
    check.same(example.saxpy(true, 2, { re = 1, im = 3 }), { re = 3, im = 3 })
    check.same(probe.total(cv.array { 1, 2 }, dialect.unpack(cv.ones(99):totable())), { 100, 101 })
    check.same(select("#", probe.nothing(1, 2)), 0)
    check.same(example.smooth(cv.array({ 8, 0, 2 }, "int32"), 0.5), { 8, 4, 3 })
    check.same(example.smooth(cv.zeros(0), 0.5), {})
    local x = cv.array { 1, 2 }
    local same = probe.same(x)
    x:close()
    check.same(same, { 1, 2 })
end)

check.case("kernels", function()
    local n, x = cv.array({ 1, 2, 3, 6, 7, 27 }, "int64"), cv.ones(100)
    if cv.default_device() == "cpu" then
        check.raises("collatz: cv_elementwise_kernel: ", function()
            example.collatz(n)
        end)
        return
    end
    check.same(example.collatz(n), { 0, 1, 7, 8, 16, 111 })
    local earlier = x + 1
    probe.scale(x, 3)
    check.same({ x:sum(), earlier:sum() }, { 300, 200 })
end)

check.case("gradients, with a rule and without", function()
    local x = cv.array { 8, 0, 2 }
    check.same(cv.grad(function(it) return example.saxpy(3, it, it):sum() end)(x), { 4, 4, 4 })
    check.same(cv.grad(function(it) return example.smooth(it, 0.5):sum() end)(x),
        { 1.75, 0.75, 0.5 })
    check.raises("gave no gradient for its array number 2", function()
        cv.grad(function(weight) return example.smooth(x, weight):sum() end)(0.5)
    end)
end)

check.case("errors point at the caller", function()
    local x, closed = cv.ones(2), cv.ones(2)
    closed:close()
    local function raises(text, body, ...)
        check.raises(text, function(...)
            body(...)
        end, ...)
    end
    raises(": collatz: n must hold integers", example.collatz, x)
    raises(": smooth: weight must be from 0 to 1", example.smooth, x, 2)
    raises(": saxpy: expected 3 operands (a, x, y), got 2", example.saxpy, 1, x)
    raises("must be an array or a scalar, not nil", example.saxpy, 1, x, nil)
    raises('must be an array or a scalar, not "x"', example.saxpy, 1, "x", x)
    raises("is a closed array", example.saxpy, 1, x, closed)
    raises("load_plugin: path must be a string", cv.load_plugin)
    raises("load_plugin: path holds a zero byte", cv.load_plugin, "probe" .. suffix .. "\0")
    local file = "too_new" .. suffix
    raises("load_plugin: " .. file .. ": the plugin is too new", cv.load_plugin, file)
end)

check.case("dead results are collected, also when memory is short", function()
    local x = cv.ones(2 ^ 14):eval()
    collectgarbage()
    local before = cv.memory_in_use()
    cv.set_memory_limit(before + 2 ^ 20)
    for _ = 1, 40 do
        probe.flat_add(x)
        assert(not pcall(probe.forgets, x))
    end
    cv.set_memory_limit(0)
    collectgarbage()
    check.same(cv.memory_in_use(), before)
end)

check.case("the manual's examples run", function()
    local count, manual = 0, check.read_file(check.source_folder .. "/docs/plugins.md")
    for code in manual:gmatch "```lua\n(.-)```" do
        count = count + 1
        assert(dialect.load((code:gsub('"build/example%.so"', 'os.getenv "EXAMPLE_PLUGIN"'))))()
    end
    assert(count > 0)
end)

check.finish()
