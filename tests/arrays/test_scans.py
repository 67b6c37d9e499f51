"""Running folds and differences."""

import numpy as np
import pytest
from harness import expect, fails, is_inexact, lua, wide
from orderings import check_extreme_scan, mixed
from samples import DTYPES, FLOATS, REALS, UNSIGNED, layouts, sample

SHAPES = [
    (1,),
    (33,),
    (4097,),
    (1_100_003,),
    (3, 40_001),
    (40_001, 3),
    (30_000, 8),
    (257, 1028),
    (70, 16_501),
    (67, 70, 13),
    (2, 9001, 2),
    (5, 1, 3, 7, 6),
]


@pytest.mark.parametrize("dtype", DTYPES)
def test_sums_and_products_of_every_type(dtype):
    x = sample((5, 24), dtype, -2, 2)
    summed = dtype if is_inexact(dtype) else "uint64" if dtype in UNSIGNED else "int64"
    exact = wide(x) if is_inexact(dtype) else x.astype(summed)
    expect(lua("x:cumsum(2)", x=x), exact.cumsum(1), summed, ulps=2, scale=abs(exact).cumsum(1))
    expect(lua("x:cumprod(1)", x=x), exact.cumprod(0), summed, ulps=8)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_axis_of_long_short_and_thin_shapes(shape):
    x = sample(shape, "float32", 0.5, 1.5)
    rising = np.round(x * 50 + sum(np.indices(shape)) / 20).astype("float32")
    for axis in range(x.ndim):
        expect(lua("x:cumsum(dim)", x=x, dim=axis + 1), wide(x).cumsum(axis), "float32", ulps=8)
        check_extreme_scan("cummax", rising, axis)


def test_a_row_of_thousands_of_tiles():
    code = """local counted = cv.ones(count, "float32"):eval():cumsum()
              return counted == cv.arange(1, count + 1, "float32")"""
    assert lua(code, count=2**24 - 5) is True


@pytest.mark.parametrize("shape", [(9001,), (130, 70), (6, 41, 12)], ids=str)
def test_every_layout(shape):
    x = sample(shape, "int32", -1000, 1000)
    for view in [*layouts(x), np.broadcast_to(x[:1], shape)]:
        for axis in range(x.ndim):
            expect(lua("x:cumsum(dim)", x=view, dim=axis + 1), view.cumsum(axis), "int64")


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_long_double_sums_stay_accurate(dtype):
    x = sample((70_000, 2), dtype, 0.5, 1.5)
    exact = x.astype(np.result_type(x, np.longdouble)).cumsum(0)
    expect(lua("x:cumsum(1)", x=x), exact, dtype, ulps=8)
    expect(lua("x:cumsum()", x=x[:, 0]), exact[:, 0], dtype, ulps=8)


def test_bits_depend_on_neither_the_run_nor_the_alignment():
    x = sample(300_000, "float32")
    first, again, shifted = lua("x:cumsum(), x:cumsum(), y:cumsum()", x=x, y=layouts(x)[-1])
    expect(again, first)
    expect(shifted, first)


def test_a_chosen_type_is_the_one_that_folds():
    x = np.array([100, 100, 100], "int8")
    expect(lua('x:cumsum(1, "int8")', x=x), x.cumsum(dtype="int8"))
    expect(lua('x:cumprod{dtype = "float32"}', x=x), x.cumprod(dtype="float32"))
    expect(lua('x:cumsum(1, "int32")', x=np.array([1.7, 1.7])), [1, 2], "int32")
    expect(lua('x:cumsum(1, "bool")', x=np.array([0, 3, 0])), [False, True, True])


def test_in_place():
    x = sample((4, 6))
    expect(lua("x:cumsum_(2); return x", x=x), x.cumsum(1), ulps=4, scale=24)
    expect(lua("x:cumprod_(1); return x", x=x), x.cumprod(0), ulps=4)


def test_infinities_and_nan_reach_only_what_follows():
    x = np.ones(20_000)
    x[[5000, 15_000]] = np.inf, -np.inf
    expect(lua("x:cumsum()", x=x), x.cumsum())
    expect(lua("x:cumsum(1)", x=x.reshape(-1, 4)), x.reshape(-1, 4).cumsum(0))


@pytest.mark.parametrize("dtype", ["bool", *REALS])
def test_extremes_with_ties_and_special_values(dtype):
    x = mixed((40, 12), dtype)
    check_extreme_scan("cummax", x, 1)
    check_extreme_scan("cummin", x, 0)


def test_extremes_of_a_row_of_the_identity():
    x = np.full((3, 9000), -np.inf, "float32")
    check_extreme_scan("cummax", x, 1)
    check_extreme_scan("cummin", -x.T.copy(), 0)


@pytest.mark.parametrize("dtype", [*FLOATS, "int32"])
def test_logcumsumexp_does_not_overflow(dtype):
    x = sample((3, 5000), dtype, -1000, 1000)
    for axis in range(2):
        found = lua("x:logcumsumexp(dim)", x=x, dim=axis + 1)
        expected = np.logaddexp.accumulate(wide(x), axis)
        expect(found, expected, dtype if dtype in FLOATS else "float64", ulps=16, scale=1)


def test_logcumsumexp_of_infinities():
    x = np.array([-np.inf, -np.inf, 0, np.inf, np.inf, 1, np.nan, 2])
    expect(lua("x:logcumsumexp()", x=x), np.logaddexp.accumulate(x))


def test_a_pending_input_is_not_stored():
    code = """x:eval(); local before = cv.counters().launches
              local sums = (2 * x + 1):cumsum()
              return sums, cv.counters().launches - before"""
    x = sample(1000, "int64")
    sums, launches = lua(code, x=x)
    expect(sums, (2 * x + 1).cumsum())
    assert launches == 1


@pytest.mark.parametrize("shape", [(0, 3), (3, 0)], ids=str)
def test_empty(shape):
    x = np.zeros(shape)
    for result in lua("x:cumsum(1), x:cumprod(2), x:logcumsumexp(2), (x:cummin(1))", x=x):
        expect(result, x)
    expect(lua("x:diff()", x=x), np.diff(x))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "complex64"])
def test_diff(dtype):
    x = sample((4, 7), dtype)
    for n, axis in [(0, 0), (1, 0), (1, 1), (3, 1), (4, 0), (9, 1)]:
        expect(lua("x:diff(n, dim)", x=x, n=n, dim=axis + 1), np.diff(x, n, axis))


def test_diff_with_ends():
    x, end = sample((3, 5)), sample((3, 2), seed=1)
    expect(lua("x:diff{prepend = 0, append = e}", x=x, e=end), np.diff(x, prepend=0, append=end))
    expect(lua("x:diff(2, 1, x[{{1, 1}}])", x=x), np.diff(x, 2, 0, prepend=x[:1]))


def test_names_follow_their_axes():
    code = 'x = x:rename("a", "b"); return x:cumsum("b"):names(), x:diff(1, "a"):names()'
    assert lua(code, x=sample((2, 3))) == (["a", "b"], ["a", "b"])


def test_errors():
    x = sample((2, 3))
    fails("x:cumsum()", "dim is needed", x=x)
    fails("x:cumprod(3)", "axis 3", "out of range", x=x)
    fails("x:cummax(1)", "complex128", x=x + 1j)
    fails("x:logcumsumexp(1)", "complex128", x=x + 1j)
    fails("x:diff(-1)", "n is -1", x=x)
    fails("x:diff{append = y}", "(2, 3)", "(3, 1)", x=x, y=sample((3, 1)))
