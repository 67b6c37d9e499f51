-- Operators, indexing, optional arguments, and values in and out.
local cv = require "cudavec"
local check = require "check"
local dialect = require "lua.dialect"
local case, same = check.case, check.same

local function matrix()
    return cv.array { { 1, 2, 3 }, { 4, 5, 6 } }
end

case("numbers that operators have used before keep their kinds and signs", function()
    local ones = cv.ones(1, "int64")
    for _ = 1, 2 do
        for i = -200, 200 do
            assert((ones * i):dtype() == "int64" and (ones * i):item() == i)
            assert((ones * (i + 0.5)):item() == i + 0.5 and ones:clamp(i, i):item() == i)
        end
        same((ones * 0.0):dtype(), dialect.has_integers and "float64" or "int64")
        assert(1 / (ones * (-1 / math.huge)):item() == -math.huge)
        assert(1 / (ones * 0.0):item() == math.huge)
    end
end)

case("arithmetic operators, with a scalar on either side", function()
    local a = cv.array { -3, 4 }
    same({ a + 1, 1 - a, a * a, 12 / a }, { { -2, 5 }, { 4, -3 }, { 9, 16 }, { -4, 3 } })
    same({ a % 5, a ^ 2, -a }, { { 2, 4 }, { 9, 16 }, { 3, -4 } })
end)

check.since(5.3, "// and bitwise operators", [[
    local cv, check = ...
    local same = check.same
    same(cv.array { -3, 4 } // 2, { -2, 2 })
    local a = cv.array({ 6, 3 }, "uint8")
    same({ a & 2, a | 8, a ~ 1, ~a }, { { 2, 2 }, { 14, 11 }, { 7, 2 }, { 249, 252 } })
    same({ a << 1, a >> 1, ~a:gt(4) }, { { 12, 6 }, { 3, 1 }, { false, true } })
]])

case("scalars are weak", function()
    local small, single = cv.ones(2, "int8"), cv.ones(2, "float32")
    same({ (small + 1):dtype(), (small + 1.5):dtype(), (small * true):dtype() },
        { "int8", "float64", "int8" })
    same((small + 1.0):dtype(), dialect.has_integers and "float64" or "int8")
    same({ (small + 2 ^ 63):dtype(), (small * math.huge):dtype() }, { "float64", "float64" })
    same({ (single * 2.5):dtype(), (single * { re = 0, im = 1 }):dtype() },
        { "float32", "complex64" })
    same(cv.add(1, 2):item(), 3)
end)

case("comparison operators and length", function()
    local a = matrix()
    same({ a == matrix(), a == a + 1, a == a:ravel(), a == 0, a == io.stdout },
        { true, false, false, false, false })
    same({ a:sum() >= a:sum(), a:sum() < a:mean() }, { true, false })
    same({ #a, #a[1], #cv.zeros { 0, 3 } }, { 2, 3, 0 })
end)

check.since(5.3, "an array beside a number in < and <=", function()
    local sum = matrix():sum()
    same({ sum < 22, sum <= 20, 20 < sum }, { true, false, true })
end)

case("a full index gives a Lua value of the array's kind", function()
    local a = matrix()
    same({ a[2][1], a[{ 1, -1 }], a[-1][2.0] }, { 4, 3, 5 })
    assert(dialect.is("float", a[1][1]) and dialect.is("integer", a:int()[1][1]))
    same(a:gt(1)[1][1], false)
    same(cv.array { { re = 1, im = -2 } }[1], { re = 1, im = -2 })
    same({ a:index { 1, 2 }:shape(), a[{ 1, 2, cv.newaxis }]:shape() }, { {}, { 1 } })
    assert(cv.is_array(a:sum()[{}]))
end)

case("ranges", function()
    local v = cv.arange(1, 7)
    same({ v[{ { 2, 4 } }], v[{ { -2, -1 } }], v[{ { 3, 2 } }] }, { { 2, 3, 4 }, { 5, 6 }, {} })
    same({ v[{ { 1, -1, step = 2 } }], v[{ { 5, 2, step = -3 } }] }, { { 1, 3, 5 }, { 5, 2 } })
    same({ v[{ { step = -2 } }], v[{ { step = 4 } }] }, { { 6, 4, 2 }, { 1, 5 } })
    same(cv.zeros(0)[{ { step = -1 } }]:shape(), { 0 })
    same(matrix()[{ cv.ellipsis, 2 }], { 2, 5 })
    same(matrix()[cv.newaxis]:shape(), { 1, 2, 3 })
end)

case("assignment through ranges, masks and index arrays", function()
    local a = matrix()
    a[{ 1, { 2, 3 } }] = 0
    a[a:gt(4)] = -1
    same(a, { { 1, 0, 0 }, { 4, -1, -1 } })
    a[{ {}, cv.array({ 3, 1 }, "int64") }] = cv.array { 7, 8 }
    a[2][2] = 9
    same(a, { { 8, 0, 7 }, { 8, 9, 7 } })
    same(a[a:gt(7)], { 8, 8, 9 })
end)

case("in-place forms return their array, and keep its type", function()
    local a = cv.array({ 1, 2 }, "float32")
    local before = a + 0
    assert(rawequal(a:mul_(cv.array { 2, 3 }):add_(a):clamp_ { max = 10 }, a))
    same({ a, a:dtype(), before }, { { 4, 10 }, "float32", { 1, 2 } })
    same(a:div_(3, { rounding_mode = "floor" }), { 1, 3 })
end)

case("optional arguments go by position or by name", function()
    local a = matrix()
    for _, sum in ipairs {
        a:sum(2, true), a:sum(2, { keepdim = true }), a:sum { dim = -1, keepdim = true },
        cv.sum(a, { 2 }, true, nil, {}), a:rename("y", "x"):sum("x", true),
    } do
        same(sum, { { 6 }, { 15 } })
    end
    same({ a:sum(), a:sum({}), a:sum(1, {}), a:sum { keepdim = true } },
        { 21, a, { 5, 7, 9 }, { { 21 } } })
    same(a:to("complex128"):pad({ 1, 0 }, nil, { re = 0, im = 1 })[1][1], { re = 0, im = 1 })
end)

case("lists come whole or spread, and whole floats are integers", function()
    local a = matrix()
    same({ a:reshape(3, -1):shape(), a:reshape { 6 }:shape(), a:permute(2, 1):shape() },
        { { 3, 2 }, { 6 }, { 3, 2 } })
    same(a:reshape(3, 2, { order = "column_major" }), { { 1, 5 }, { 4, 3 }, { 2, 6 } })
    same({ a:flip(1, 2)[1], a:flip { 2 }[1], a:flip()[1] },
        { { 6, 5, 4 }, { 3, 2, 1 }, { 6, 5, 4 } })
    same({ cv.zeros(2 ^ 10):shape(), cv.zeros {}:shape() }, { { 1024 }, {} })
end)

case("numbers may be left out before a type", function()
    same({ cv.arange(3), cv.arange(1, 3), cv.arange(0, 1, 0.5) },
        { { 0, 1, 2 }, { 1, 2 }, { 0, 0.5 } })
    for _, x in ipairs {
        cv.arange(2, "int8"), cv.arange(0, 2, "int8"), cv.arange(0, 2, 1, "int8"),
        cv.arange(2, { dtype = "int8" }), cv.eye(2, "int8")[2], cv.eye(2, 2, "int8")[2],
    } do
        same({ x, x:dtype() }, { { 0, 1 }, "int8" })
    end
end)

case("positions count from 1", function()
    local a = matrix()
    same({ a:argmax(), a:argmin(2), { a:max(1) } }, { 6, { 1, 1 }, { { 4, 5, 6 }, { 2, 2, 2 } } })
    same({ a:eq(6):nonzero(), cv.array({ 2 }, "int64"):one_hot() }, { { { 2, 3 } }, { { 0, 1 } } })
end)

case("tables go in and out in every type", function()
    for _, dtype in ipairs(cv.dtypes) do
        local x = cv.array({ { 1, 0 }, { 0, 1 }, { 1, 1 } }, dtype)
        same({ x:dtype(), x:shape() }, { dtype, { 3, 2 } })
        assert(cv.array(x:totable(), dtype) == x)
        same(cv.array(x:cpu():t():totable()):cpu():real():double(), { { 1, 0, 1 }, { 0, 1, 1 } })
    end
    same({ cv.array { 1 }:dtype(), cv.array { true }:dtype(), cv.array { true, 2 }:dtype() },
        { "float64", "bool", "float64" })
    same({ cv.array(5):shape(), cv.array {}:shape(), cv.array { {}, {} }:shape() },
        { {}, { 0 }, { 2, 0 } })
    same({ cv.array(5):totable(), cv.zeros { 2, 0 } }, { 5, { {}, {} } })
    same(cv.array({ -1.9, 2.9 }, "int8"), { -1, 2 })
end)

case("every Lua has integers up to 2^53", function()
    local big = { 2 ^ 53 - 1, 1 - 2 ^ 53, -2 ^ 63 }
    for i, value in ipairs(cv.array(big, "int64"):totable()) do
        assert(value == big[i] and (cv.zeros(1, "int64") + value)[1] == big[i])
    end
    local odd = (cv.array(2 ^ 53, "int64") + 1):item()
    assert((odd == 2 ^ 53) ~= dialect.has_integers)
    local high = cv.array({ 2 ^ 63 + 2 ^ 11 }, "uint64")
    local value = 2 ^ 11 - 2 ^ 63
    assert(high[1] == value and high:totable()[1] == value)
    assert(cv.array({ high[1] }, "uint64") == high)
end)

check.since(5.3, "64-bit integers are exact", [[
    local cv, check = ...
    local same = check.same
    local big = { math.maxinteger, math.mininteger, (1 << 53) + 1 }
    same({ cv.array(big, "int64"), cv.array(big, "uint64") }, { big, big })
    same((cv.zeros(1, "int64") + big[3])[1], big[3])
    same({ cv.array(2 ^ 63, "uint64"):item(), cv.array(-1, "uint64"):double() },
        { math.mininteger, 2 ^ 64 })
]])

case("bytes go in and out in either order", function()
    local bytes = "\1\0\2\0\3\0\4\0\5\0\6\0"
    local by_columns = cv.frombytes(bytes, { 2, 3 }, "int16", { order = "column_major" })
    same(by_columns, { { 1, 3, 5 }, { 2, 4, 6 } })
    assert(by_columns:tobytes "column_major" == bytes and by_columns:t():tobytes() == bytes)
    same(cv.zeros(0):tobytes(), "")
end)

case("to takes a type, a device, both, or an array", function()
    local a = matrix()
    local other = cv.zeros(1, "int8", "cpu")
    local both = { device = "cpu", dtype = "int8" }
    for _, x in ipairs { a:to("cpu", "int8"), a:to(other), a:to(both) } do
        same({ x, x:dtype(), x:device() }, { a, "int8", "cpu" })
    end
    same({ a:to "complex64":dtype(), a:to "cpu":dtype() }, { "complex64", "float64" })
    a:to "float64":zero_()
    same(a:sum(), 21)
end)

case("borrowed memory goes to the flat exports, and wrapped memory is shared", function()
    local a, out = cv.array { 1, 2 }, cv.empty(2)
    local earlier = a + 1
    cv.flat.Cuda_Neg(0, 2, a:borrow(), out:borrow())
    out:unborrow()
    local alias = cv.wrap(a:borrow(), 2)
    alias[1] = 10
    alias:close()
    a:unborrow()
    a:unborrow()
    same({ out, a, earlier }, { { -1, -2 }, { 10, 2 }, { 2, 3 } })
end)

case("eval returns its arguments", function()
    local a, b = cv.eval(matrix() + 1, matrix() * 2)
    same({ a:is_pending(), b:is_pending(), b[2][3] }, { false, false, 12 })
    same(select("#", cv.eval()), 0)
end)

case("every method is a function of the module", function()
    for name, method in pairs(require("cudavec.core").methods) do
        assert(cv[name] == method and matrix()[name] == method, name)
    end
    assert(matrix().zeros == nil and cv.no_such_name == nil)
end)

check.finish()
