local ffi = require "cudavec.ffi"
local dialect = require "lua.dialect"
local expect = require "expect"
local same, fails = expect.same, expect.error

local path, file = os.getenv("SAMPLE_LIBRARY"), os.getenv("SAMPLE_DECLARATIONS")
local sample = ffi.open(path, {file = file})
local LEAST = -9223372036854775807 - 1
local MOST = dialect.has_integers and 9223372036854775807 or 2 ^ 63 - 1024

do -- The C maths library
    local m = ffi.open(expect.maths_library, [[
        double cos(double), frexp(double x, int *exponent), modf(double, double *);
        float powf(float, float); long long llround(double); double nan(const char *);
        void sincos(double x, double *sine, double *cosine);]])
    same(m.cos(1), math.cos(1))
    same(m.powf(2, 10), 1024.0)
    same(m.llround(2 ^ 62), 4611686018427387904)
    same({m.frexp(48, ffi.out)}, {0.75, 6})
    if not expect.on_windows then
        same({m.sincos(0, ffi.out, ffi.out)}, {0.0, 1.0})
    end
    local whole = ffi.buffer("double")
    same({m.modf(2.5, whole), whole[1]}, {0.5, 2.0})
    assert(m.nan("") ~= m.nan(""))
    same(ffi.functions(m), {"cos", "frexp", "modf", "powf", "llround", "nan", "sincos"})
    same(ffi.prototype(m, "frexp"), "double frexp(double x, int *exponent)")
    same(ffi.prototype(m, "tan"), nil)
end

do -- Opening
    fails("cannot open the library '/no/such.so'", ffi.open, "/no/such.so", "")
    fails("the path is empty", ffi.open, "", "")
    fails("zero byte", ffi.open, path .. "\0x", "")
    fails("the library has no cv_declarations", ffi.open, path)
    fails("declarations: line 2, column 1: unknown type 'x'", ffi.open, path, "\nx f();")
    fails("cannot read '/no/such.h'", ffi.open, path, {file = "/no/such.h"})
    fails("{file = path}", ffi.open, path, {})
    fails("no function or constant 'nothing'", function() return sample.nothing end)
    fails("does not export it", function() return sample.never_defined end)
end

do -- Numbers, enums and their checks
    same(sample.weigh(1, 2, 3, 4, 5, 6, 7, 8, 9, 1), 1234567891.0)
    for _, value in ipairs{LEAST, MOST, 9007199254740993, -1} do
        same({sample.same_int64(value), sample.same_uint64(value)}, {value, value})
    end
    same({sample.same_int8(-128), sample.same_uint16(65535)}, {-128, 65535})
    same(sample.same_int8(2 ^ 3), 8)
    same(sample.same_float(0.1), 13421773 / 2 ^ 27)
    same(sample.negate(false), true)
    same({sample.DARK_GREEN, sample.SAMPLE_RANK, sample.same_colour("PALE_BLUE")}, {6, 5, -1})
    fails("same_int8: argument 1 (int8_t value): 128 does not fit", sample.same_int8, 128)
    fails("-1 does not fit", sample.same_uint16, -1)
    fails("1.5 has no integer representation", sample.same_int64, 1.5)
    fails("no integer representation", sample.same_int64, 2 ^ 63)
    fails("expected an integer, got string", sample.same_int64, "1")
    fails("expected a number, got nil", sample.same_float, nil)
    fails("expected a boolean, got number", sample.negate, 0)
    fails("'PINK' is no constant of 'colour'", sample.same_colour, "PINK")
    fails("expected 1 argument, got 2: bool negate(bool value)", sample.negate, true, true)
    fails("test_ffi.lua:", function() sample.negate() end)
end

do -- Structs
    same(sample.weigh_structs(1, {2, 0, 0, 0, 3}, {s = {4, 0, 0, 0, 5}}, {{6, 0, 0, 0, 7}}, 8),
        12345678.0)
    same(sample.reverse_shape{1, 2, 3, 4, -1}, {s = {-1, 4, 3, 2, 1}})
    same(sample.swap_point{1, y = 2}, {x = 2.0, y = 1.0})
    local box = {corners = {{1, 2}, {y = 4}}, id = MOST, note = "hi"}
    same(sample.rename_box(box, "lid"), {
        name = "lid", corners = {{x = 1.0, y = 2.0}, {x = 0.0, y = 4.0}}, id = MOST,
        is_open = false, note = "hi",
    })
    same({sample.sum_x({{1, 2}, {x = 10}}, 2), sample.sum_x({x = 3}, 1)}, {11.0, 3.0})
    same(sample.sum_nodes{value = 1, next = {value = 2, next = {value = 4}}}, 7)
    fails("expected 5 elements, got 2", sample.reverse_shape, {1, 2})
    fails("'point' has no field 'z'", sample.swap_point, {z = 1})
    fails("'point' has no field '3'", sample.swap_point, {1, 2, 3})
    fails("field 'x' is given twice", sample.swap_point, {1, x = 1})
    fails("(box original), field 'corners', element 2, field 'y': expected a number, got string",
        sample.rename_box, {corners = {{}, {y = "4"}}}, "")
    fails("longer than 7 bytes", sample.rename_box, {name = "12345678"}, "")
    local ring = {value = 1}
    ring.next = ring
    fails("nested more than 64 deep", sample.sum_nodes, ring)
end

do -- Lists, strings and out-parameters
    same({sample.scan_shape({2, 3, 1, 1, 4}, ffi.out, ffi.out(2))}, {24, {2.0, 4.0}})
    same({sample.scan_shape(ffi.out, ffi.out, ffi.out)}, {{0, 0, 0, 0, 0}, 0, 0.0})
    same(sample.total_length({"one", "three"}, 2), 8)
    local quiet = "quiet"
    sample.shout(quiet)
    same(quiet:byte(), 113)
    local text = ffi.buffer("char", "quiet\0")
    same({ffi.string(sample.shout(text)), ffi.string(text, 6)}, {"QUIET", "QUIET\0"})
    same(ffi.read(sample.primes(), 3), {2, 3, 5})
    same(ffi.read(ffi.offset(sample.primes(), 16), 2), {5, 7})
    fails("expected 5 elements, got 4", sample.scan_shape, {1, 2, 3, 4}, ffi.out, ffi.out)
    fails("expected 5 elements, got 4", sample.scan_shape, ffi.buffer("size_t", 4), nil, nil)
    fails("expected 5 elements, got 4", sample.scan_shape, ffi.out(4), ffi.out, ffi.out)
    fails("gaps or other keys", sample.double_all, {1, n = 2}, 1)
    fails("ffi.out needs a pointer to writable values", sample.sum_x, ffi.out, 1)
    fails("ffi.out needs a pointer", sample.same_int8, ffi.out)
    fails("expected a list, a buffer, a pointer or nil, got string", sample.double_all, "1234", 1)
    fails("got number", sample.same_pointer, 0)
    fails("got table", sample.same_pointer, {1})
    fails(dialect.version > 5.1 and "got FILE*" or "got userdata", sample.same_pointer, io.stdout)
    fails("got a pointer to const", sample.scan_shape, {1, 1, 1, 1, 1}, ffi.out,
        ffi.open(path, "const double *primes(void);").primes())
    fails("the count must be from 1", ffi.out, 0)
end

do -- Handles
    local status, counter = sample.counter_create(ffi.out, 41)
    same({status, sample.counter_next(counter)}, {0, 41})
    same(sample.counter_next(ffi.address(counter)), 42)
    assert(tostring(counter):find("^counter %*: "))
    assert(sample.other_get() == sample.other_get() and sample.other_get() ~= counter)
    assert(sample.same_pointer(counter) == ffi.address(counter) and sample.same_pointer(nil) == nil)
    fails("expected a pointer to 'counter', got a pointer to 'other'", sample.counter_next,
        sample.other_get())
    fails("unknown size", ffi.read, counter, 1)
    sample.counter_destroy(counter)
    same(sample.apply(sample.find_square(), 9), 81)
    fails("expected a pointer or nil, got function", sample.apply, print, 1)
end

do -- Buffers
    local values = ffi.buffer("int32_t", {1, 2, 3, 4})
    sample.double_all(ffi.offset(values, 8), 2)
    values[1] = -1
    same({#values, ffi.sizeof(values), ffi.read(values)}, {4, 16, {-1, 2, 6, 8}})
    same(ffi.read(ffi.buffer("double", "\0\0\0\0\0\0\240\63\0\0\0\0\0\0\0\64")), {1.0, 2.0})
    same({ffi.read(ffi.buffer("uint64_t", 2)), #ffi.buffer("float", 0)}, {{0, 0}, 0})
    same({ffi.sizeof("char *[3]"), ffi.sizeof("BoolND", sample)}, {24, 5})
    same(ffi.string(ffi.buffer("char", "no end")), "no end")
    for _, position in ipairs{0, 5, -1, LEAST} do
        fails("outside a buffer of 4 elements", function() return values[position] end)
        fails("outside a buffer of 4 elements", function() values[position] = 1 end)
    end
    fails("not by 'size'", function() return values.size end)
    fails("buffer, element 2: 2147483648 does not fit", function() values[2] = 2147483648 end)
    fails("got a buffer of 'float'", sample.double_all, ffi.buffer("float", 1), 1)
    fails("outside the buffer", ffi.offset, values, 20)
    fails("inside an element", ffi.offset, values, 2)
    fails("the buffer is shorter", ffi.read, values, 5)
    fails("the buffer is shorter", ffi.string, values, 17)
    fails("not NULL, got nil", ffi.string, nil)
    fails("must not be negative", ffi.buffer, "int", -1)
    fails("too many", ffi.buffer, "double", 2 ^ 61)
    fails("whole number of elements", ffi.buffer, "double", "abc")
    fails("unknown type 'point'", ffi.buffer, "point")
    fails("the size of 'counter' is unknown", ffi.buffer, "counter", 1, sample)

    local points = ffi.buffer("point", {{1, 2}, {3, 4}}, sample)
    fails("field 'y'", function() points[2] = {9, "bad"} end)
    same({points[2], sample.sum_x(points, 2)}, {{x = 3.0, y = 4.0}, 4.0})
end

do -- What C points to stays alive
    local texts = ffi.buffer("const char *", 2)
    texts[1], texts[2] = ("a"):rep(100), ("b"):rep(200)
    local tail = ffi.offset(ffi.buffer("int", {1, 2, 3}), 4)
    local negate = ffi.open(path, "bool negate(bool);").negate
    collectgarbage()
    collectgarbage()
    same({sample.total_length(texts, 2), ffi.read(tail), negate(true)}, {300, {2, 3}, false})
end

do -- Use after close
    local library = ffi.open(path, {file = file})
    local negate, pointer = library.negate, library.primes()
    local points = ffi.buffer("point", 1, library)
    local close = dialect.since(5.4, "<close>", "local _ <close> = ...") or ffi.close
    close(library)
    fails("the library is closed", negate, true)
    ffi.close(library)
    fails("the library is closed", function() return library.negate end)
    fails("the library is closed", function() return points[1] end)
    fails("the library is closed", ffi.read, pointer, 1)
    fails("the library is closed", sample.same_pointer, pointer)
    fails("the library is closed", ffi.buffer, "int", 1, library)
end
