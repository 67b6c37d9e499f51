"""Inputs long enough for the CPU's vector instructions and its threads, with a few left over."""

import itertools

import cudavec as cv
import numpy as np
import pytest
from common import assert_equal

RNG = np.random.default_rng(5)


def test_every_float16_widens_and_its_neighbourhood_rounds():
    halves = np.arange(2**16 - 3, dtype="uint16").view("float16")
    with np.errstate(all="ignore"):
        exact = halves.astype("float32")
        middles = (exact[:-1] + exact[1:]) / 2
        near = np.concatenate(
            [middles, np.nextafter(middles, 0), middles * 1.0000002, [65520, 1e9]]
        )
        near = near.astype("float32")
        assert_equal(cv.astype(cv.asarray(halves), cv.float32), exact)
        rounded = cv.astype(cv.asarray(near), cv.float16)
        assert_equal(cv.astype(rounded, cv.float32), near.astype("float16").astype("float32"))
        assert_equal(rounded, near.astype("float16"))


def test_extremes_of_zeros_and_nan():
    values = [np.nan, -np.inf, -1.0, -0.0, 0.0, 2.0, np.inf]
    a, b = np.array(list(itertools.product(values, values)), "float32").T.copy()
    for ours, theirs, signs in ((cv.maximum, np.maximum, np.all), (cv.minimum, np.minimum, np.any)):
        got, zeros = np.asarray(ours(cv.asarray(a), cv.asarray(b))), (a == 0) & (b == 0)
        assert_equal(got, theirs(a, b))
        assert_equal(np.signbit(got[zeros]), signs(np.signbit([a[zeros], b[zeros]]), 0))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_sum_is_added_in_pairs(dtype):
    total = x = RNG.normal(size=2**13).astype(dtype)
    while total.size > 1:
        total = total[::2] + total[1::2]
    assert float(cv.sum(cv.asarray(x))) == total[0]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_a_narrow_chain_wraps_wherever_that_shows(dtype):
    def chains(xp, a, b):
        middle = a * b + a
        wide = xp.astype(a - b, xp.int16) * 3 + xp.astype(middle, xp.int16)
        return middle * a - b, (middle + b) // 3 + (middle > a), xp.astype(wide, xp.int32) + 1

    a, b = RNG.integers(0, 2**16, (2, 1003)).astype(dtype)
    results = chains(cv, cv.asarray(a, copy=True), cv.asarray(b, copy=True))
    cv.eval(*results)
    for got, want in zip(results, chains(np, a, b), strict=True):
        assert_equal(got, want)


def test_many_elements_in_few_bins():
    labels, weights = RNG.integers(0, 37, 300_001), RNG.integers(-9, 9, 300_001) / 4
    assert_equal(cv.bincount(cv.asarray(labels)), np.bincount(labels))
    assert_equal(cv.bincount(cv.asarray(labels), cv.asarray(weights)), np.bincount(labels, weights))


@pytest.mark.parametrize("k", [1, 10, 64, 65])
def test_the_few_least_of_long_rows(k):
    x = RNG.integers(0, 300, (4, 2500)).astype("float32")
    x[1], x[2], x[3, 5:] = np.sort(x[1])[::-1], 7, np.nan
    order = np.argsort(x, kind="stable")[:, :k]
    assert_equal(cv.topk(cv.asarray(x), k, largest=False).indices, order)


@pytest.mark.parametrize("dtype", [cv.float16, cv.bfloat16])
def test_a_product_of_16_bits_rounds_once(dtype):
    a, b = RNG.integers(-9, 10, (3, 20, 700)), RNG.integers(-9, 10, (700, 30))
    got = cv.asarray(a, dtype=dtype) @ cv.asarray(b, dtype=dtype)
    assert got.dtype is dtype and cv.array_equal(got, cv.asarray(a @ b, dtype=dtype))
