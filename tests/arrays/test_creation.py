"""New arrays, queries, and data in and out."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from samples import COMPLEX, DTYPES, FLOATS, INTEGERS, SIGNED, layouts, numbered, sample, special


@pytest.mark.parametrize("dtype", DTYPES)
def test_constants(dtype):
    for shape in [(), (0, 2), (3, 5)]:
        expect(lua("cv.zeros(s, t)", s=shape, t=dtype), np.zeros(shape, dtype))
        expect(lua("cv.ones(s, t)", s=shape, t=dtype), np.ones(shape, dtype))
        expect(lua("cv.full(s, 7, t)", s=shape, t=dtype), np.full(shape, 7, dtype))
        expect(lua("cv.empty(s, t):fill_(1)", s=shape, t=dtype), np.ones(shape, dtype))


@pytest.mark.parametrize("value", [True, 2**62 + 1, 0.1, 1 - 2j, np.float32(0.1)])
def test_full_takes_the_type_of_its_value(value):
    expect(lua("cv.full({2}, v)", v=value), np.full(2, value))


@pytest.mark.parametrize("option", [None, "int16"])
def test_like_another_array(option):
    x, dtype = sample((2, 3), "float32").T, option or "float32"
    for code, shape, value in [
        ("zeros_like(t)", (3, 2), 0),
        ("ones_like(t)", (3, 2), 1),
        ("full_like(5, t)", (3, 2), 5),
        ("empty_like(t):fill_(2)", (3, 2), 2),
        ("new_zeros({4}, t)", 4, 0),
        ("new_ones({4}, t)", 4, 1),
        ("new_full({4}, 5, t)", 4, 5),
        ("new_empty({4}, t):fill_(2)", 4, 2),
        ("new_empty_strided({2, 2}, {1, 5}, t):fill_(2)", (2, 2), 2),
    ]:
        expect(lua(f"x:{code}", x=x, t=option), np.full(shape, value, dtype))
        assert lua(f"x = x:cpu(); return x:{code}:device()", x=x, t=option) == "cpu"


def test_strides_on_request():
    for name in ("empty", "zeros", "ones"):
        assert lua(f"cv.{name}({{2, 3, 4}}):strides()") == [12, 4, 1]
        assert lua(f'cv.{name}({{2, 3, 4}}, {{order = "column_major"}}):strides()') == [1, 2, 6]
    assert lua("cv.empty_strided({2, 3}, {1, 7}):strides()") == [1, 7]
    fails("cv.empty_strided({2, 3}, {1, -2})", "empty_strided", "-2")


@pytest.mark.parametrize(
    "limits",
    [
        (5,),
        (0,),
        (2, 9),
        (9, 2, -3),
        (3, 3),
        (2.5,),
        (0, 1, 0.1),
        (1, -1, -0.3),
        (-7, 7, 100),
        (2**62, 2**62 + 3),
        (-(2**62), 2**62 + 1, 2**62),
    ],
)
def test_arange(limits):
    whole = all(isinstance(limit, int) for limit in limits)
    reference = np.array(range(*limits), "int64") if whole else np.arange(*limits)
    expect(lua("cv.arange(table.unpack(a))", a=limits), reference, ulps=4, scale=1)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float16", "float32", "complex64"])
def test_ranges_in_other_types(dtype):
    expect(lua("cv.arange(3, 200, 2, t)", t=dtype), np.arange(3, 200, 2), dtype)
    expect(lua("cv.linspace(0, 64, 17, t)", t=dtype), np.arange(0, 65, 4), dtype)


@pytest.mark.parametrize("count", [0, 1, 2, 50, 1001])
@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace(count, endpoint):
    for start, stop in [(0.1, 0.7), (5, -3), (1j, 2 - 1j)]:
        result = lua("cv.linspace(a, b, n, {endpoint = e})", a=start, b=stop, n=count, e=endpoint)
        reference = np.linspace(start, stop, count, endpoint)
        expect(result, reference, ulps=4, scale=abs(start) + abs(stop))
        if endpoint and count > 1:
            assert (result[0], result[-1]) == (start, stop)


def test_eye():
    expect(lua("cv.eye(3)"), np.eye(3))
    expect(lua("cv.eye(0)"), np.eye(0))
    expect(lua('cv.eye(2, "bool")'), np.eye(2, dtype="bool"))
    for offset in (-9, -1, 0, 2, 9):
        expect(lua("cv.eye(3, 5, {offset = k})", k=offset), np.eye(3, 5, offset))


@pytest.mark.parametrize("indexing", ["ij", "xy"])
def test_meshgrid(indexing):
    vectors = [numbered(2), numbered(3)[::-1], numbered(4)]
    grids = lua("cv.meshgrid(v[1], v[2], v[3], {indexing = i})", v=vectors, i=indexing)
    for grid, reference in zip(grids, np.meshgrid(*vectors, indexing=indexing), strict=True):
        expect(grid, reference)


def test_one_hot():
    labels = np.array([[1, 3], [2, 3]], "int32")
    expect(lua("x:one_hot()", x=labels), np.eye(3, dtype="int64")[labels - 1])
    expect(lua('x:one_hot(5, "float32")', x=labels), np.eye(5, dtype="float32")[labels - 1])
    fails("x:one_hot(2)", "one_hot", "3", x=labels)
    fails("(x - 1):one_hot(3)", "one_hot", "0", x=labels)
    fails("x:float():one_hot(3)", "one_hot", "float32", x=labels)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(4, 5), (3, 6, 7)])
def test_ramps(shape, dtype):
    grids = [wide(grid - n // 2) for grid, n in zip(np.indices(shape), shape, strict=True)]
    for axis, grid in enumerate(grids):
        expect(lua("cv.coordinate_ramp(s, d, t)", s=shape, d=axis + 1, t=dtype), grid, dtype)
    radius = np.sqrt(sum(grid**2 for grid in grids))
    expect(lua("cv.radius_ramp(s, t)", s=shape, t=dtype), radius, dtype, ulps=4)
    expect(lua("cv.angle_ramp(s, t)", s=shape, t=dtype), np.arctan2(*grids[-2:]), dtype, ulps=4)


@pytest.mark.parametrize("dtype", DTYPES)
def test_tables_and_items(dtype):
    x = sample(6, dtype) if dtype in COMPLEX else special(dtype)
    x = np.stack([x, x[::-1]])
    table = (wide(x) if dtype in FLOATS else x.view("int64") if dtype == "uint64" else x).tolist()
    expect(lua("cv.array(t, d)", t=table, d=dtype), x)
    np.testing.assert_equal(lua("x:totable()", x=x), table)
    np.testing.assert_equal(lua("x:item()", x=x[1:, 1:2]), table[1][1])


def test_bytes_in_either_order():
    x = numbered((2, 3, 4), "int16")
    for order, letter in [("row_major", "C"), ("column_major", "F")]:
        data = x.tobytes(letter)
        expect(lua('cv.frombytes(b, s, "int16", nil, o)', b=data, s=x.shape, o=order), x)
        for view in layouts(x):
            assert lua("x:tobytes(o) == b", x=view, o=order, b=data)
    fails('cv.frombytes(b, {5}, "int16")', "10", "48", b=x.tobytes())


def test_wrapped_and_borrowed_memory():
    code = """local y = cv.wrap(x:borrow(), {3, 2}, "int32", x:device(), {1, 3})
        local before = y + 0
        y:mul_(10):close()
        x:unborrow()
        return before, x"""
    x = numbered((2, 3), "int32")
    before, after = lua(code, x=x)
    expect(before, x.T)
    expect(after, x * 10)


@pytest.mark.parametrize("dtype", DTYPES)
def test_queries_of_types(dtype):
    code = "x:is_floating_point(), x:is_complex(), x:is_signed(), x:element_size(), x:nbytes()"
    x = np.ones(3, dtype)
    signed = dtype in SIGNED or dtype not in ("bool", *INTEGERS)
    assert lua(code, x=x) == (dtype in FLOATS, dtype in COMPLEX, signed, x.itemsize, x.nbytes)


def test_queries_of_shapes():
    x = numbered((4, 6))[1:, ::-2]
    code = "x:shape(), x:strides(), x:ndim(), x:numel(), x:storage_offset(), x:dtype()"
    assert lua(code, x=x) == ([3, 3], [6, -2], 2, 9, 11, "float64")
    assert lua("x:is_same_size(x:t()), x:is_same_size(x:ravel())", x=x) == (True, False)
    for name in ("is_conj", "is_neg", "is_inference", "is_distributed", "_is_zerotensor"):
        assert lua(f"x:{name}()", x=x) is False


def test_is_nonzero():
    for value in (0.0, -0.0, 0.5, np.nan, 1j):
        assert lua("x:is_nonzero()", x=np.array([value])) == (value != 0)
    fails("x:is_nonzero()", "2", x=np.ones(2))
    fails("x:item()", "item", "0", x=np.ones(0))


def test_pinned_memory():
    x = numbered((3, 4)).T
    assert lua("x:is_pinned(), x:cpu():is_pinned()", x=x) == (False, False)
    if lua("cv.gpu_count()") == 0:
        assert lua("(pcall(function() x:pin_memory() end))", x=x) is False
        assert lua("(pcall(function() x:gpu() end))", x=x) is False
        return
    pinned, flag, device = lua("local p = x:pin_memory(); return p, p:is_pinned(), p:device()", x=x)
    expect(pinned, x)
    assert (flag, device) == (True, "cpu")
    expect(lua("x:pin_memory():gpu() + 1", x=x), x + 1)


def test_moves_between_devices():
    x = numbered((5, 7), "float32")
    for view in layouts(x):
        expect(lua("x:cpu()", x=view), x)
        expect(lua("(x:cpu():t() + 1):to(cv.default_device())", x=view), x.T + 1)
        expect(
            lua("x:copy_(y:cpu())", x=view, y=-numbered(7)), np.tile(-numbered(7), (5, 1)), x.dtype
        )
    if lua("x:device()", x=x) != "cpu":
        fails("x + x:cpu()", "add", "cpu", "cuda", x=x)


def test_control():
    code = """cv.sync()
        cv.trim_memory()
        cv.reset_memory_peak()
        local used, launches = cv.memory_in_use(), cv.counters().launches
        local x <close> = cv.ones(2^17)
        local pending = x:is_pending()
        cv.eval(x)
        return pending, x:is_pending(), cv.memory_in_use() - used, cv.memory_peak() - used,
          cv.counters().launches - launches"""
    assert lua(code) == (lua("cv.fusion_enabled()"), False, 2**20, 2**20, 1)
    properties = lua("cv.device_properties()")
    assert properties["name"] == lua("cv.device_name()") != ""
    assert 0 < properties["free_memory"] <= properties["total_memory"] == lua("cv.memory_limit()")
    code = """cv.set_memory_limit(2^30)
        local limit = cv.memory_limit()
        cv.set_memory_limit(0)
        return limit, cv.memory_limit()"""
    assert lua(code) == (2**30, properties["total_memory"])


def test_errors_name_the_cause():
    fails("cv.zeros{2, -1}", "zeros", "-1")
    fails("cv.zeros(s)", "32", s=[1] * 33)
    fails("cv.arange(0, 5, 0)", "arange", "step")
    fails("cv.arange(0, 1 / 0)", "arange")
    fails("cv.arange(0, 0 / 0)", "arange")
    fails("cv.linspace(0, 1, -1)", "linspace", "-1")
    fails("cv.full({2}, x)", "full", x=np.ones(2))
    fails("cv.meshgrid(x, x)", "meshgrid", x=np.ones((2, 2)))
    fails("cv.angle_ramp{5}", "angle_ramp")
