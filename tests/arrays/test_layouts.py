"""Element-wise kernels and copies over every kind of stride, size and alignment."""

import numpy as np
import pytest
from harness import expect, lua
from samples import SIZES, layouts, numbered, sample


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("shape", [(67,), (13, 18), (3, 5, 7)])
def test_each_layout_beside_a_packed_array(shape, dtype):
    a, b = numbered(shape, dtype), sample(shape, dtype)
    for view in layouts(a):
        expect(lua("a - b", a=view, b=b), a - b)
        expect(lua("a:clone()", a=view), a)


def test_each_pair_of_layouts():
    a, b = numbered((9, 20), "float32"), sample((9, 20), "float32")
    for left in layouts(a):
        for right in layouts(b):
            expect(lua("a - b", a=left, b=right), a - b)


@pytest.mark.parametrize("dtype", SIZES)
def test_sizes_and_offsets_around_a_vector(dtype):
    for size in (1, 2, 3, 4, 5, 15, 16, 17, 255, 257, 1024, 1025, 4099):
        for read, written in [(0, 0), (1, 0), (0, 1), (3, 3)]:
            x, out = numbered(size + 3, dtype), np.zeros(size + 20, dtype)
            a, part = x[read : read + size], out[written : written + size]
            result = lua("part:copy_(a + a); return out", a=a, part=part, out=out)
            part[...] = a + a
            expect(result, out)


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("shape", [(256, 320), (333, 129), (2, 5000), (5000, 3)])
def test_large_transposes(shape, dtype):
    x, y = numbered(shape, dtype), sample(shape[::-1], dtype)
    expect(lua("x:t():clone()", x=x), x.T)
    expect(lua("x:t() + y", x=x, y=y), x.T + y)
    expect(lua("y:t():copy_(x); return y", x=x, y=y), x.T)


@pytest.mark.parametrize("axes", [(0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)])
def test_large_permutations(axes):
    x = numbered((67, 40, 96), "float32").transpose(axes)
    for view in (x, x[::-1, 1:, ::-1], x[:, ::2, 1:]):
        expect(lua("x:clone()", x=view), view)
        expect(lua("(x * 2):double()", x=view), view * 2, "float64")


BROADCASTS = [
    ((300, 256), (256,)),
    ((301, 255), (255,)),
    ((300, 256), (300, 1)),
    ((301, 1), (1, 255)),
    ((5000, 3), (3,)),
    ((4, 1, 6, 1), (5, 1, 7)),
    ((3, 4), ()),
    ((), ()),
    ((1, 1, 1), (1,)),
    ((0, 3), (3,)),
    ((2, 1), (0,)),
]


@pytest.mark.parametrize(("left", "right"), BROADCASTS)
def test_broadcasting(left, right):
    for dtype in ("int8", "float32"):
        a, b = sample(left, dtype), sample(right, dtype, seed=1)
        expect(lua("a - b", a=a, b=b), a - b)
        expect(lua("(a + 1) * (b - 2)", a=a, b=b), (a + 1) * (b - 2))


def test_zero_and_overlapping_strides():
    x = numbered(40)
    windows = np.lib.stride_tricks.sliding_window_view(x, 8)
    expect(lua("w * 2", w=windows), windows * 2)
    for view in (np.broadcast_to(x[3:4], (5, 6)), np.broadcast_to(x[:, None], (2, 40, 3))):
        expect(lua("v * 2", v=view), view * 2)


@pytest.mark.parametrize("shape", [(3,) * 7, (2,) * 14, (2, 1) * 12 + (1,) * 7 + (3,)])
def test_many_axes_that_do_not_merge(shape):
    x = numbered(shape, "int32")
    y = x.transpose(np.random.default_rng(0).permutation(x.ndim))
    z = numbered(y.shape, "int32")
    expect(lua("y - z", y=y, z=z), y - z)
    expect(lua("y:copy_(z)", y=y, z=z), z)


def test_arrays_large_enough_for_every_thread():
    x = sample(3_000_017, "float32")
    expect(lua("x * x + 1", x=x), x * x + 1)
    expect(lua("x * x + 1", x=x[::-3]), (x * x + 1)[::-3])


def test_inputs_of_different_widths():
    a, b, c = sample(1001, "int8"), sample(1001, "float16"), sample(1001, "complex128")
    expect(lua("a * b + c", a=a, b=b, c=c), a * b + c)
    expect(lua("c:real():gt(a)", a=a, c=c), c.real > a)


def test_expressions_past_the_limits_on_nodes_and_inputs():
    arrays = [sample(33, "int64", seed=seed) for seed in range(100)]
    code = "local r = list[1]; for i = 2, #list do r = r * 3 - list[i] end; return r"
    expected = arrays[0]
    for x in arrays[1:]:
        expected = expected * 3 - x
    expect(lua(code, list=arrays), expected)
    doubled = lua("local r = x; for _ = 1, 60 do r = r + r end; return r", x=arrays[0])
    expect(doubled, arrays[0] << 60)


def test_an_expression_with_over_4_kib_of_strides():
    """Before sm_70 they do not fit among a kernel's parameters."""
    shapes = [[1 if axis == i else 2 for axis in range(19)] for i in range(23)]
    terms = {f"x{i}": sample(tuple(shape), "int8", -5, 5) for i, shape in enumerate(shapes)}
    expect(lua(" + ".join(terms), **terms), sum(terms.values()))
