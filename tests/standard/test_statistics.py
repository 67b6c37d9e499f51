import cudavec
import numpy as np
from oracle import (
    ALL,
    FLOAT,
    INEXACT,
    INTEGER,
    NUMERIC,
    REAL,
    agree,
    assert_same,
    for_each,
    run,
    strict,
)


def over_axes(name, draw, x, **options):
    agree(name, x, axis=draw.axes(x.ndim), keepdims=draw.flag(), **options)


def summed(draw, **limits):
    """An array, and a type for its sum."""
    dtype = draw.dtype(NUMERIC)
    target = draw.choice(None, np.result_type(dtype, draw.partner(dtype)))
    # The standard leaves complex products of infinities and NaN open.
    return draw.array(
        dtype, special=np.dtype(dtype if target is None else target).kind != "c", **limits
    ), target


@for_each("sum", "prod")
def test_sums_and_products(name, draw):
    x, dtype = summed(draw, most=3 if name == "sum" else 2)
    over_axes(name, draw, x, dtype=dtype, tolerance=-32)


@for_each("cumulative_sum", "cumulative_prod")
def test_cumulative(name, draw):
    x, dtype = summed(draw, least=1)
    axis = None if x.ndim == 1 and draw.flag() else draw.axis(x.ndim)
    agree(name, x, axis=axis, dtype=dtype, include_initial=draw.flag(), tolerance=-16)


@for_each("mean")
def test_mean(name, draw):
    dtype = draw.dtype(INEXACT)
    over_axes(name, draw, draw.array(dtype, special=dtype.kind == "f"), tolerance=-16)


@for_each("std", "var")
def test_spread(name, draw):
    x = draw.array(FLOAT, special=draw.flag())
    over_axes(name, draw, x, correction=draw.choice(0, 1, 0.5), tolerance=-32)


@for_each("max", "min")
def test_extremes(name, draw):
    over_axes(name, draw, draw.array(REAL, empty=False))


@for_each("argmax", "argmin")
def test_positions_of_extremes(name, draw):
    x = draw.array(REAL, least=1, empty=False)
    agree(name, x, axis=draw.choice(draw.axis(x.ndim), None), keepdims=draw.flag())


@for_each("all", "any", "count_nonzero")
def test_truths(name, draw):
    over_axes(name, draw, draw.array())


@for_each("diff")
def test_diff(name, draw):
    x = draw.array(NUMERIC, least=1, empty=False)
    axis, shape = draw.axis(x.ndim), list(x.shape)
    shape[axis] = 2
    prepend, append = (draw.choice(None, draw.array(x.dtype, shape)) for _ in range(2))
    n = draw.integer(1, x.shape[axis])
    agree(name, x, axis=axis, n=n, prepend=prepend, append=append)


@for_each("nonzero")
def test_nonzero(name, draw):
    agree(name, draw.array(least=1))


@for_each("sort", "argsort")
def test_sorting(name, draw):
    x = draw.array(REAL, least=1)
    agree(name, x, axis=draw.axis(x.ndim), descending=draw.flag())


@for_each("searchsorted")
def test_searchsorted(name, draw):
    x = draw.array(REAL, least=1, most=1)
    sorter = draw.choice(None, np.argsort(x))
    values = draw.choice(draw.array(x.dtype), draw.array(x.dtype, ()).item())
    haystack = np.sort(x) if sorter is None else x
    agree(name, haystack, values, side=draw.choice("left", "right"), sorter=sorter)


@for_each("isin")
def test_isin(name, draw):
    x = draw.array(INTEGER)
    members = draw.array(draw.partner(x.dtype), draw.choice((20,), draw.shape()))
    scalar = draw.array(x.dtype, ()).item()
    operands = draw.choice((x, members), (x, scalar), (scalar, x))
    agree(name, *operands)
    # array-api-strict 2.6 ignores `invert`.
    assert_same(run(cudavec, name, operands, {"invert": True}), ~run(strict, name, operands, {}))


@for_each("unique_all", "unique_counts", "unique_inverse")
def test_unique(name, draw):
    dtype = draw.dtype(ALL)
    x = draw.array(dtype, special=dtype.kind != "c")
    if name == "unique_inverse":  # where NumPy's NaNs are in no set order
        x = np.asarray(np.nan_to_num(x))
    agree(name, np.round(x) if x.ndim and dtype.kind == "c" else x)


@for_each("unique_values")
def test_unique_values(name, draw):
    def in_order(x):
        xp = x.__array_namespace__()
        return xp.sort(xp.unique_values(x))

    agree(in_order, draw.array(REAL))
