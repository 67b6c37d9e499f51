"""softmax, log_softmax and logsumexp, over rows of every length."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from samples import FLOATS, layouts, sample
from scipy import special

SHAPES = [(1,), (301, 3), (70, 8), (9, 100), (9, 1001), (5, 4096), (3, 20_000), (3, 70_001)]


def check(x, axis, dtype=None):
    code = "x:softmax(dim), x:log_softmax(dim), x:logsumexp(dim)"
    shares, logs, total = lua(code, x=x, dim=axis % x.ndim + 1)
    exact, dtype = wide(x), dtype or x.dtype
    ulps = 1 if np.dtype(dtype).itemsize == 2 else 16
    expect(shares, special.softmax(exact, axis), dtype, ulps=ulps)
    expect(logs, special.log_softmax(exact, axis), dtype, ulps=ulps, scale=1)
    expect(total, special.logsumexp(exact, axis), dtype, ulps=ulps, scale=1)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_rows_and_columns_whose_powers_would_overflow(shape):
    x = sample(shape, "float32", 1000, 1008)
    check(x, -1)
    check(x, 0)


@pytest.mark.parametrize("length", [33_001, 40_000])
def test_many_rows_that_do_not_fit_on_the_chip(length):
    x = sample((64, length), "float32") + np.linspace(-8, 0, length, dtype="float32")
    x[1, : length - 3] = -np.inf
    check(x, 1)


@pytest.mark.parametrize("dtype", [*FLOATS, "int16", "bool"])
def test_every_type(dtype):
    x = sample((6, 200), dtype)
    check(x, 0, dtype if dtype in FLOATS else "float64")
    check(x, 1, dtype if dtype in FLOATS else "float64")


def test_every_layout():
    for view in layouts(sample((3, 5, 36))):
        check(view, 2)


@pytest.mark.parametrize("axis", [0, 1])
def test_infinities_and_nan(axis):
    inf, nan = np.inf, np.nan
    x = np.array([[0, -inf, 0], [-inf, -inf, -inf], [1, inf, 2], [1, nan, inf], [nan, nan, nan]])
    x = x if axis else x.T.copy()
    shares, logs, total = lua("x:softmax(d), x:log_softmax(d), x:logsumexp(d)", x=x, d=axis + 1)
    expected = np.array([[0.5, 0, 0.5]] + [[nan] * 3] * 4)
    expect(shares if axis else shares.T, expected)
    expect(logs if axis else logs.T, np.log(expected), ulps=2)
    expect(total, [np.log(2), -inf, inf, nan, nan], ulps=2)


def test_a_chosen_type_and_the_default_axis():
    x = sample((3, 8), "float16")
    expect(lua('x:softmax{dtype = "float64"}', x=x), special.softmax(wide(x), -1), ulps=8)


def test_empty():
    x = np.zeros((3, 0))
    expect(lua("x:softmax(2)", x=x), x)
    expect(lua("x:log_softmax(1)", x=x), x)
    expect(lua("x:logsumexp(2)", x=x), np.full(3, -np.inf))


def test_errors():
    x = sample((2, 3))
    fails("x:softmax(3)", "axis 3", "out of range", x=x)
    fails('x:log_softmax(1, "int32")', "int32", "real float", x=x)
    fails("x:softmax(1)", "complex128", x=x + 1j)
