-- cudavec.ffi takes and gives arrays where a prototype has cv_array.
local ffi = require "cudavec.ffi"
local library = ffi.open(require("cudavec.core").library_path)
assert(not package.loaded.cudavec)
local _, first = library.cv_scalar_float(ffi.out, 1.5)
assert(first:item() == 1.5, "the arrays' module is loaded at first need")

local cv = require "cudavec"
local check = require "lua.check"

local file = "probe" .. os.getenv "PLUGIN_SUFFIX"
cv.load_plugin(file)
local probe = ffi.open("./" .. file, [[
    typedef struct cv_array cv_array;
    cv_array *probe_negated(const cv_array *x);
    const cv_array *probe_second(const cv_array *const *arrays);
]])

local function settled_memory()
    collectgarbage()
    collectgarbage()
    return cv.memory_in_use()
end

check.case("arguments and results", function()
    local x = cv.array { 1, 2 }
    check.same({ library.cv_add(ffi.out, x, 10) }, { 0, { 11, 12 } })
    check.same({ library.cv_cat(ffi.out, { x, -x }, 2, 0) }, { 0, { 1, 2, -1, -2 } })
    check.same({ library.cv_split(ffi.out(2), x, { 1, 1 }, 2, 0) }, { 0, { { 1 }, { 2 } } })
    check.same(probe.probe_negated(x), { -1, -2 })
    check.same(library.cv_assign(x, 7), 0)
    check.same(x, { 7, 7 })
    check.same(library.cv_numel(ffi.address(x)), 2)
    assert(probe.probe_negated(nil) == nil)
    local status, result = library.cv_add(ffi.out, x, cv.ones(3))
    assert(status == library.CV_SHAPE_ERROR and result == nil)
end)

check.case("a result is owned, and a const one shared", function()
    local before = settled_memory()
    local x = cv.ones(1000):eval()
    local negated, shared = probe.probe_negated(x):eval(), probe.probe_second { 1, x }
    x:close()
    check.same(shared[1000], 1)
    shared:close()
    negated:close()
    check.same(cv.memory_in_use(), before)
end)

check.case("references may still be counted by hand", function()
    local before = settled_memory()
    local _, x = library.cv_ones(ffi.out, { 1000 }, 1, "CV_FLOAT64", 0, library.CV_DEVICE_DEFAULT)
    library.cv_retain(x)
    library.cv_release(x)
    local twice = (x + x):eval()
    assert(library.cv_assign_move(cv.ones(3), twice) ~= 0)
    check.same(library.cv_assign_move(x, twice), 0)
    assert(not pcall(twice.sum, twice))
    check.same(x:sum(), 2000)
    library.cv_release(x)
    assert(not pcall(x.sum, x))
    check.same(settled_memory(), before)
end)

check.case("a buffer gives plain pointers, and keeps an array alive", function()
    local place = ffi.buffer("cv_array *", 1, library)
    check.same(library.cv_neg(place, cv.ones(3)), 0)
    assert(not cv.is_array(place[1]))
    check.same({ library.cv_neg(ffi.out, place[1]) }, { 0, { 1, 1, 1 } })
    library.cv_release(place[1])
    local x = cv.array { 5 }
    place[1] = x
    x:close()
    check.same({ library.cv_neg(ffi.out, place[1]) }, { 0, { -5 } })
end)

check.case("wrong arguments", function()
    local x, closed = cv.ones(2), cv.ones(2)
    closed:close()
    local function raises(text, body, ...)
        local ok, message = pcall(body, ...)
        assert(not ok and message:find(text, 1, true), message)
    end
    raises("argument 1 (const cv_array *x): the array is closed", probe.probe_negated, closed)
    raises("expected an array, a scalar, a pointer or nil, got string", probe.probe_negated, "x")
    raises("element 2: the array is closed", probe.probe_second, { x, closed })
    raises("expected an array, a pointer or nil, got number", library.cv_assign, 1, x)
    raises("got cudavec.array", library.cv_to_host, x, 16, x, 0)
end)

check.finish()
