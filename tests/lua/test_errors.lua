-- Errors name the caller's line, the function and the cause, in Lua's numbering.
local cv = require "cudavec"
local check = require "check"
local dialect = require "lua.dialect"
local case, same, raises = check.case, check.same, check.raises

local a = cv.array { { 1, 2, 3 }, { 4, 5, 6 } }

-- Each line of code with a part of its error.
local function all_raise(list)
    for code, text in pairs(list) do
        local source = "local cv, a = ...\n\nlocal _ = nil; " .. code
        local chunk = assert(dialect.load(source, "=script"))
        local ok, message = pcall(chunk, cv, a)
        assert(not ok, code .. " raised no error")
        assert(message:find "^script:3: " and message:find(text, 1, true), code .. ": " .. message)
    end
    same(a, { { 1, 2, 3 }, { 4, 5, 6 } })
end

case("operations", function()
    all_raise {
        ["_ = a + cv.zeros(4)"] = "add: shapes (2, 3) and (4) do not broadcast",
        ["_ = a * '2'"] = 'mul: operand 2 must be an array or a scalar, not "2"',
        ["_ = {1, 2} - a"] = "cv.array makes one",
        ["_ = a < a"] = "use lt",
        ["_ = #a:sum()"] = "a 0-d array has no length",
        ["a:multiply()"] = "multiply: operand 2 must be an array or a scalar, not nil",
        ["a:add(1, 2)"] = "add: too many arguments",
        ["a:matmul(a.t)"] = "matmul: b must be an array or a scalar, not a function",
        ["a:matmul(a)"] = "matmul: ",
        ["a.sum(2, 1)"] = "sum: x must be an array, not 2",
        ["a:item()"] = "item: ",
        ["a:int():div_(2)"] = "div_: a result of type float64 cannot go into an array of type",
        ["a[1]:add_(a)"] = "add_: ",
        ["a:fill_(a[1])"] = "fill_: value must be a scalar or a 0-d array",
        ["a:unborrow()"] = "unborrow: ",
        ["cv.load 'no such file.npy'"] = "no such file.npy",
        ["cv.load 'a\\0b'"] = "load: path holds a zero byte",
    }
end)

case("axes", function()
    all_raise {
        ["a:sum(3)"] = "sum: axis 3 is out of range for 2 axes",
        ["a[1]:mean(-2)"] = "mean: axis -2 is out of range for 1 axis",
        ["a:sum(0)"] = "axes count from 1",
        ["a:sum(1.5)"] = "an axis must be an integer, not 1.5",
        ["a:sum {2, -1}"] = "axis 2 is listed twice",
        ["a:sum {1, keepdim = true}"] = "dim must be a plain list",
        ["a:sum 'time'"] = "time",
        ["a:unsqueeze(4)"] = "unsqueeze: axis 4 is out of range for 3 axes",
        ["a:flatten(2, 1)"] = "start_dim 2 comes after end_dim 1",
        ["a[1]:columns()"] = "columns: axis 2 is out of range",
    }
end)

case("options", function()
    all_raise {
        ["a:sum(1, {keepdims = true})"] = "sum: unknown option 'keepdims'; the options are dim,",
        ["a:sum(1, {dim = 2})"] = "dim is given twice",
        ["a:sum(1, 1)"] = "keepdim must be a boolean, not 1",
        ["a:any(1, true, 3)"] = "too many arguments",
        ["cv.zeros(2, 3)"] = "zeros: dtype must be the name of a type",
        ["cv.zeros(2, 'float')"] = "float",
        ["cv.zeros {2, nil, 3}"] = "shape must be a plain list",
        ["cv.zeros {2.5}"] = "each entry of shape must be an integer, not 2.5",
        ["cv.zeros(2, {device = 'tpu'})"] = "tpu",
        ["a:clone 'F'"] = 'order must be one of "row_major", "column_major", not "F"',
        ["a:div(2, 'ceil')"] = 'rounding_mode must be "trunc" or "floor"',
        ["a:as_strided({2, 2}, {1})"] = "strides must have 2 entries, not 1",
    }
end)

case("subscripts", function()
    all_raise {
        ["_ = a[3]"] = "3",
        ["_ = a[0]"] = "0",
        ["_ = a[1.5]"] = "a position must be an integer",
        ["_ = a[{1, 1, 1}]"] = "index: ",
        ["_ = a[{1, {1, 2, 3}}]"] = "use an index array",
        ["_ = a[{1, {2}}]"] = "a range is {first, last}",
        ["_ = a[{1, {1, 2, stride = 2}}]"] = "a range is {first, last}",
        ["_ = a[{1, 2, step = 2}]"] = "a range needs braces of its own",
        ["_ = a[{1, {1, 4}}]"] = "4",
        ["_ = a[{1, {step = 0}}]"] = "step",
        ["_ = a[true]"] = "a subscript must be a position, a range or an array, not true",
        ["_ = a[cv.array({7}, 'int64')]"] = "7",
        ["a.name = 1"] = "a subscript must be",
        ["a[1] = {1, 2, 3}"] = "cv.array makes one",
        ["a[1] = nil"] = "the source must be an array or a scalar, not nil",
    }
end)

case("nested lists", function()
    all_raise {
        ["cv.array {{1, 2}, {3}}"] = "array: the lists are ragged: values[2] has 1 entries, not 2",
        ["cv.array {{1}, 2}"] = "values[2] must be a list, not 2",
        ["cv.array {{1, '2'}}"] = 'values[1][2] must be a scalar, not "2"',
        ["cv.array {a, a}"] = "cv.stack joins arrays",
        ["cv.array {1, dtype = 'int8'}"] = "values has keys besides 1 to 1",
        ["cv.array({1, 256}, 'uint8')"] = "values[2] must be a value of type uint8, not 256",
        ["cv.array({-129}, 'int8')"] = "int8",
        ["cv.array({2^63}, 'int64')"] = "int64",
        ["cv.array({0/0}, 'int32')"] = "int32",
        ["cv.array({{re = 1, im = 1}}, 'float32')"] = "float32",
    }
end)

case("sizes past the limits are refused at once", function()
    all_raise {
        ["local t = {}; t[1] = t; cv.array(t)"] = "the limit of 32 axes",
        ["local t = 1; for _ = 1, 30 do t = {t, t} end; cv.array(t)"] = "limited to 2^28 entries",
        ["cv.zeros {2^40, 0}:totable()"] = "limited to 2^28 entries",
        ["a[1]:expand(2^50, 3):tobytes()"] = "do not fit in the host's memory",
        ["a[1]:expand(2^40, 3):unbind()"] = "the limit of 2^20 pieces",
        ["cv.zeros {2^40, 2^40}"] = "zeros: ",
        ["local t = {}; for i = 1, 65 do t[i] = 1 end; _ = a[t]"] = "the limit of 64",
    }
end)

case("an error passes through pcall, and out of a coroutine", function()
    raises("sum: axis 5", function() error(select(2, pcall(cv.sum, a, 5)), 0) end)
    local ok, message = coroutine.resume(coroutine.create(function()
        a:sum(5)
    end))
    assert(not ok and message:find "test_errors.lua:%d+: sum: axis 5", message)
end)

check.finish()
