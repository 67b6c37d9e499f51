-- Everyday work with vectors and matrices, in either order.
local cv = require "cudavec"
local check = require "check"
local case, same = check.case, check.same

local values = { { 1, 0, 2, -1 }, { -1, 1, 3, 1 }, { 3, 2, 2, 4 } }

for _, order in ipairs { "row_major", "column_major" } do
    local function new()
        return cv.array(values, { order = order })
    end

    case(order .. ": layout and copies", function()
        local p = new()
        same({ p, p:is_contiguous(order), p:t():is_contiguous(order) }, { values, true, false })
        same(cv.empty({ 3, 4 }, "float32", nil, order):strides(), p:strides())
        for _, copy in ipairs { p[{ {}, { 2, 3 } }]:cpu(), p[{ {}, { 2, 3 } }]:clone() } do
            same({ copy, copy:shares_storage(p) }, { { { 0, 2 }, { 1, 3 }, { 2, 2 } }, false })
        end
    end)

    case(order .. ": products", function()
        local p = new()
        same(p:mv(cv.array { 1, 3, 2, -2 }), { 7, 6, 5 })
        same(p:mm(p:t()), { { 6, 4, 3 }, { 4, 12, 9 }, { 3, 9, 33 } })
        same(p:row(1):dot(p:row(3)), 3)
    end)

    case(order .. ": as a vector", function()
        same(new():ravel "column_major", { 1, -1, 3, 0, 1, 2, 2, 3, 2, -1, 1, 4 })
        local p = new()
        assert(p:ravel(order):shares_storage(p))
    end)

    case(order .. ": rows, columns and blocks are views", function()
        local p = new()
        for column, j in p:columns() do
            same(column, { values[1][j], values[2][j], values[3][j] })
        end
        for row, i in p[{ { 2, 3 }, { 2, 3 } }]:rows() do
            row:mul_(10 * i)
        end
        p:column(-1)[{ { 1, 2 } }] = p:row(3)[{ { 1, 2 } }]
        same(p, { { 1, 0, 2, 3 }, { -1, 10, 30, 40 }, { 3, 40, 40, 4 } })
    end)
end

case("norms", function()
    local v = cv.array { 1, 1, 2, 3, -7 }
    same({ v:l1(), v:l2() }, { 14, 8 })
    check.at_most(math.abs((v * 1e200):l2():item() / 8e200 - 1), 1e-15)
end)

case("approximate equality", function()
    local p = cv.array(values)
    same({ p:approx_equal(p + 1e-7), p:approx_equal(p + 1e-4), p:approx_equal(p + 1e-4, 1e-3) },
        { true, false, true })
    same({ (p * 0):approx_equal(p * 0), p:approx_equal(p:t()) }, { true, false })
end)

case("printing", function()
    local text = tostring(cv.array(values, "int32"))
    assert(text:find "3.-2.-2.-4" and text:find "int32" and text:find(cv.default_device()), text)
    check.at_most(#tostring(cv.arange(10 ^ 6)), 300)
end)

check.finish()
