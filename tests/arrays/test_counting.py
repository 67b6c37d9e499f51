"""bincount and histogram. Bins count from 1 in Lua."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from samples import INTEGERS, layouts, sample


@pytest.mark.parametrize("dtype", INTEGERS)
def test_bincount_of_every_type(dtype):
    x = sample(1001, dtype, 1, 100)
    expect(lua("x:bincount()", x=x), np.bincount(x.astype("int64") - 1))


@pytest.mark.parametrize("bins", [1, 3, 200, 4096, 4097, 300_000])
def test_few_and_many_bins_with_even_and_skewed_counts(bins):
    even, weights = sample(50_001, "int32", 1, bins), sample(50_001, "float32", 0, 1)
    for x in [even, np.sort(even), np.where(weights < 0.9, bins, even), even // 2048 * 2048 + 1]:
        counts, sums = lua("x:bincount(), x:bincount(w)", x=x, w=weights)
        expect(counts, np.bincount(x - 1))
        expect(sums, np.bincount(x - 1, weights), "float32", ulps=1)


def test_bincount_of_every_layout_with_a_least_length():
    x = sample((7, 9), "int64", 1, 5)
    for view in layouts(x):
        expect(lua("x:bincount{minlength = 8}", x=view), np.bincount(x.ravel() - 1, minlength=8))
    expect(lua("x:bincount()", x=x[:0]), [], "int64")
    expect(lua("x:bincount(nil, 2)", x=x[:0]), [0, 0])


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "float64"])
def test_equal_bins_agree_with_their_edges(dtype):
    x = np.round(sample((50, 200), "float64", 0, 10), 1).astype(dtype)
    edge_type = "float32" if dtype in ["float16", "float32"] else "float64"
    for code, spaced in {
        "x:histogram()": np.linspace(0, 10, 101),
        "x:histogram(7, {0.3, 5.9})": np.linspace(0.3, 5.9, 8),
        "x:histogram(5000, {-1, 9})": np.linspace(-1, 9, 5001),
    }.items():
        counts, edges = lua(code, x=x)
        expect(edges, spaced, edge_type, ulps=1, scale=1)
        expect(counts, np.histogram(wide(x), wide(edges))[0])


def test_weights_and_density():
    x, weights = sample(3000), sample(3000, low=0, seed=1)
    for bins in [12, np.array([-3, -1, 0.25, 2])]:
        for density in [False, True]:
            found = lua("x:histogram(b, nil, w, d)", x=x, b=bins, w=weights, d=density)
            expected = np.histogram(x, bins, weights=weights, density=density)
            expect(found[0], expected[0], ulps=200)
            expect(found[1], expected[1], ulps=2, scale=4)


def test_nan_and_values_outside_are_left_out():
    x = np.array([np.nan, -np.inf, np.inf, -1e300, 1e300, -0.0, 1, 2, 2, np.nextafter(2, 3)])
    expect(lua("(x:histogram(2, {0, 2}))", x=x), [1, 3])
    expect(lua("(x:histogram(e))", x=x, e=np.array([0.0, 1, 1, 2])), [1, 0, 3])


def test_given_edges_over_many_elements():
    x, edges = sample(1_100_000, "float32"), np.sort(sample(6, "float32", seed=1))
    expect(lua("(x:histogram(e))", x=x, e=edges), np.histogram(x, edges)[0])


@pytest.mark.parametrize("x", [np.zeros(0), np.full(5, 3.0)], ids=["empty", "constant"])
def test_a_range_with_no_width(x):
    for found, expected in zip(lua("x:histogram(4)", x=x), np.histogram(x, 4), strict=True):
        expect(found, expected)


def test_errors():
    x, labels = sample(4), np.array([1, 2, 3])
    fails("x:bincount()", "float64", x=x)
    fails("x:bincount()", "holds 0", "from 1", x=labels - 1)
    fails("x:bincount()", "too many bins", x=labels << 60)
    fails("x:bincount(w)", "weights", "(4)", "(3)", x=labels, w=x)
    fails("x:bincount(nil, -1)", "minlength is -1", x=labels)
    fails("x:histogram(0)", "bins is 0", x=x)
    fails("x:histogram(3, {2, 1})", "from 2 to 1", x=x)
    fails("x:histogram(3, {1})", "range has 1", x=x)
    fails("x:histogram()", "finite", x=np.array([1, np.nan]))
    fails("x:histogram(100, {1e6, 1e6 + 1})", "float32 cannot hold", x=x.astype("float32"))
    fails("x:histogram(e)", "must not descend", x=x, e=labels[::-1])
    fails("x:histogram(e)", "at least 2", x=x, e=labels[:1])
    fails("x:histogram(e, {0, 1})", "range cannot go", x=x, e=labels)
