"""Long reductions over every pattern of axes, where the back ends split and combine the work."""

import itertools

import numpy as np
import pytest
from harness import expect, lua, wide
from samples import layouts, sample

SHAPES = [
    (1_000_003,),
    (3, 100_001),
    (100_001, 3),
    (50_000, 8),
    (513, 1025),
    (1024, 512),
    (9001, 33),
    (40, 8192),
    (67, 70, 65),
    (2, 70_001, 2),
    (300, 2, 300),
    (9, 17, 33, 20),
    (5, 4, 3, 7, 6),
]


def patterns(ndim):
    for count in range(1, ndim + 1):
        yield from itertools.combinations(range(ndim), count)


def first_largest(x, axes):
    ends = np.moveaxis(x, axes, range(-len(axes), 0))
    return ends.reshape(*ends.shape[: -len(axes)], -1).argmax(-1) + 1


def check_every_pattern(x):
    exact = wide(x)
    for axes in patterns(x.ndim):
        dim = [axis + 1 for axis in axes]
        total, position = lua("x:sum(dim), x:argmax(dim)", x=x, dim=dim)
        expect(total, exact.sum(axes), "float32" if x.dtype == "float32" else "uint64", ulps=8)
        expect(position, first_largest(x, axes))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_floats(shape):
    check_every_pattern(sample(shape, "float32", 0.5, 1.5))


@pytest.mark.parametrize("shape", SHAPES[:9], ids=str)
def test_bytes_with_many_ties(shape):
    check_every_pattern(sample(shape, "uint8", 0, 255))


@pytest.mark.parametrize("shape", [(70_001,), (260, 300), (30, 41, 52)], ids=str)
def test_every_layout(shape):
    x = np.round(sample(shape, "float32", 0.5, 1.5), 2)
    for view in [*layouts(x)[1:], np.broadcast_to(x[:1], shape)]:
        check_every_pattern(view)


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_long_searches_of_skewed_values(dtype):
    rising, level = np.arange(90_001, dtype=dtype), np.full(90_001, 7, dtype)
    rows = [rising, -rising, level, rising // 9000, rising % 9000]
    for place in (0, 511, 40_000, 90_000):
        for odd in (8, 6) if dtype == "int32" else (8, 6, np.nan):
            rows.append(level.copy())
            rows[-1][[place, (place + 90_000) // 2]] = odd
    x = np.stack(rows)
    for view in (x, x[:, ::-1]):
        expect(lua("x:argmax(2)", x=view), view.argmax(1) + 1)
        expect(lua("x:argmin(2)", x=view), view.argmin(1) + 1)


@pytest.mark.parametrize("axes", [(0,), (1,), (0, 1)], ids=str)
def test_pending_inputs(axes):
    a, b = sample((700, 600), "float32"), sample(600, "float32", seed=1)
    inputs = {"a": a, "b": b, "dim": [axis + 1 for axis in axes]}
    squares = wide((a - b) * (a - b))
    expect(lua("((a - b) * (a - b)):sum(dim)", **inputs), squares.sum(axes), "float32", ulps=8)
    expect(lua("(a - b):amin(dim)", **inputs), (a - b).min(axes))
    expect(lua("a:gt(b):count_nonzero(dim)", **inputs), (a > b).sum(axes))
    expect(lua("(a - b):var(dim)", **inputs), wide(a - b).var(axes, ddof=1), "float32", ulps=16)
    expect(lua("a:norm(2, dim)", **inputs), np.sqrt((wide(a) ** 2).sum(axes)), "float32", ulps=8)
    reference = np.log(np.exp(wide(a)).sum(axes))
    expect(lua("a:logsumexp(dim)", **inputs), reference, "float32", ulps=8)


@pytest.mark.parametrize(("dtype", "ulps"), [("float32", 4), ("float64", 256), ("bfloat16", 1)])
def test_long_sums_stay_accurate(dtype, ulps):
    count, tenth = 2**22, np.array(0.1, dtype)
    for shape, dim in [([count], 1), ([count, 2], 1), ([2, count], 2)]:
        result = lua("cv.full(shape, x):eval():sum(dim)", shape=shape, x=tenth, dim=dim)
        expect(result, np.full([2] * (len(shape) - 1), count * wide(tenth)), dtype, ulps=ulps)


def test_a_float16_mean_does_not_overflow():
    expect(lua("x:mean()", x=np.full(100_000, 1000, "float16")), 1000, "float16")


def test_32_axes():
    x = sample((2, 1, 1, 2) * 8, "int8")
    axes = tuple(range(0, 32, 3))
    expect(lua("x:sum(dim)", x=x, dim=[axis + 1 for axis in axes]), x.sum(axes))
