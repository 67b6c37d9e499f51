-- Every public function, with a wrong value in each place in turn, raises an error of its own.
-- Its results are new arrays, unless it is listed as a view.
-- A valid call of each is found by trial, so that a new function is covered with no change here.
local cv = require "cudavec"
local check = require "check"
local dialect = require "lua.dialect"

-- The binding is the same on every device, and a GPU would compile a kernel for each function.
cv.set_default_device "cpu"

local function matrix()
    return cv.array { { 2, 1 }, { 1, 2 } }
end

local plausible = {
    matrix,
    function() return 1 end,
    function() return cv.array({ 1, 2 }, "int64") end,
    function() return { 2, 2 } end,
    function() return cv.array(1) end,
    function() return 2 end,
    function() return matrix():long() end,
    function() return matrix():gt(1) end,
    function() return "float32" end,
    function() return { matrix(), matrix() } end,
}

local memory = matrix()

-- Calls that trial would not find, or should not be left to it.
local known_calls = {
    cross = function() return cv.ones(3), cv.ones(3) end,
    elementwise_kernel = function() return { "x" }, "x + 1", "float32" end,
    frombytes = function() return "\1", 1, "uint8" end,
    load = function() return "arguments.npy" end,
    list_safetensors = function() return "arguments.safetensors" end,
    load_safetensors = function() return "arguments.safetensors" end,
    save_safetensors = function() return "arguments.safetensors", { x = matrix() } end,
    load_csv = function() return "arguments.csv" end,
    save_csv = function() return "arguments.csv", matrix() end,
    load_plugin = function() return "../plugins/probe" .. package.cpath:match "%.%a+$" end,
    save = function() return "arguments.npy", matrix() end,
    set_default_device = function() return "cpu" end,
    set_fusion = function() return true end,
    set_tf32 = function() return false end,
    set_memory_limit = function() return 0 end,
    stream_signal = function() return 0 end,
    stream_wait = function() return 0 end,
    unborrow = function()
        memory:borrow()
        return memory
    end,
    unflatten = function() return matrix(), 1, { 1, 2 } end,
    wrap = function() return memory:borrow(), 1 end,
}

-- They need a GPU or a vendor library, so only their refusals are tried.
local unavailable = {
    cuda = matrix, gpu = matrix, pin_memory = matrix,
    dependency_path = function() return "cudart" end,
    load_image = function() return "arguments.png" end,
    save_image = function() return "arguments.png", matrix() end,
}

local function ones(ndim)
    return cv.ones(cv.full(ndim, 2):totable())
end
for rank = 1, 3 do
    for _, name in ipairs { "conv", "conv_transpose" } do
        known_calls[name .. rank .. "d"] = function() return ones(rank + 2), ones(rank + 2) end
    end
    for _, name in ipairs { "max", "avg", "adaptive_max", "adaptive_avg" } do
        known_calls[name .. "_pool" .. rank .. "d"] = function() return ones(rank + 1), 2 end
    end
end
function known_calls.bmm() return ones(3), ones(3) end
function known_calls.einsum() return "ij", matrix() end
function known_calls.grid_sample() return ones(4), ones(4) end
function known_calls.interpolate() return ones(3), 3 end

-- They take functions, or any value.
local general = {}
for name in ("is_array close scope compile grad value_and_grad vjp custom_gradient named_arrays")
    :gmatch "%S+" do
    general[name] = true
end

local function make(recipe)
    local values = {}
    for i, maker in ipairs(recipe) do
        values[i] = maker()
    end
    return dialect.unpack(values)
end

local function search(f, recipe, count)
    if #recipe == count then
        return pcall(f, make(recipe))
    end
    for _, maker in ipairs(plausible) do
        recipe[#recipe + 1] = maker
        if search(f, recipe, count) then
            return true
        end
        recipe[#recipe] = nil
    end
end

local function find_call(name, f)
    if known_calls[name] then
        f(known_calls[name]())
        return known_calls[name]
    end
    for count = 0, 4 do
        local recipe = {}
        if search(f, recipe, count) then
            return function() return make(recipe) end
        end
    end
    error "trial found no valid call: add one to known_calls"
end

local closed = matrix()
closed:close()
local thread = coroutine.create(function() end)
local wrong_values = { print, io.stdout, thread, closed, { print, print } }

local function refuses(f, arguments, place, wrong)
    arguments[place] = wrong
    local ok, message = pcall(f, dialect.unpack(arguments, 1, math.max(place, arguments.n)))
    assert(not ok, ("argument %d: a wrong %s is accepted"):format(place, type(wrong)))
    assert(message:find "^[^\n]-test_arguments.lua:%d+: [%w_]+: ", message)
end

local views = {}
for name in ([[
    H T adjoint as_strided broadcast_to column contiguous diagonal eval expand expand_as flatten
    index keep mH mT meshgrid movedim narrow permute ravel rename reshape reshape_as row select
    squeeze swapaxes t transpose unflatten unsqueeze]]):gmatch "%S+" do
    views[name] = true
end
local reference = os.getenv "CUDAVEC_BUILD_DIR" .. "/share/doc/cudavec/reference.md"
for name in check.read_file(reference):gmatch "` | `cv%.([%w_]+)%([^\n]*may be a view" do
    views[name] = true
end

-- A result that is no view must not share storage with an argument, even if it has the same values.
local function check_independence(f, arguments)
    for _, result in pairs { select(2, pcall(f, dialect.unpack(arguments))) } do
        for _, argument in pairs(arguments) do
            local shared = cv.is_array(result) and cv.is_array(argument)
                and result:shares_storage(argument)
            assert(not shared, "a result shares storage with an argument")
        end
    end
end

local reshapers = {
    function(x) return x end,
    function(x) return x:long() end,
    function(x) return x:bool() end,
    function(x) return x:cast "complex128" end,
    function(x) return x:ravel():narrow(1, 1, 1) end,
    function(x) return x:ravel():narrow(1, 1, 1):reshape(1, 1) end,
    function(x) return x:ravel():select(1, 1) end,
}

cv.save("arguments.npy", matrix())
cv.save_safetensors("arguments.safetensors", { x = matrix() })
cv.save_csv("arguments.csv", matrix())
local count = 0
for name, f in pairs(cv) do
    if type(f) == "function" and not general[name] then
        count = count + 1
        check.case(name, function()
            local call = unavailable[name] or find_call(name, f)
            local info = debug.getinfo(f, "Su")
            local optional_places = info.what == "Lua" and info.isvararg and 5 or 0
            for place = 1, select("#", call()) + optional_places do
                for _, wrong in ipairs(wrong_values) do
                    refuses(f, dialect.pack(call()), place, wrong)
                end
            end
            for _, reshape in ipairs((views[name] or name:find "_$") and {} or reshapers) do
                local arguments = { call() }
                arguments[1] = cv.is_array(arguments[1]) and reshape(arguments[1]) or arguments[1]
                check_independence(f, arguments)
            end
        end)
    end
end

check.case("close, and the count of functions", function()
    check.raises("close: x must be an array", function() cv.close(io.stdout) end)
    assert(count > 400, count)
end)

os.remove "arguments.npy"
os.remove "arguments.safetensors"
check.finish()
