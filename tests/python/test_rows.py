"""Folds whose totals are broadcast back, along rows and columns that start and end anywhere."""

import cudavec as cv
import numpy as np
import pytest

# For part of a warp, a warp, blocks of each size, a cluster, and a row that is read again.
LENGTHS = [9, 35, 127, 259, 385, 1001, 4099, 8195, 20_001, 32_767]


def rows_of(length, dtype):
    """Enough for tuned kernels. Sums of these are exact, so any order gives the same."""
    shape = (70_000 // length + 1, length)
    values = np.random.default_rng(length).integers(-8, 9, shape).astype(dtype)
    return values, cv.asarray(values, copy=True)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64"])
@pytest.mark.parametrize("length", LENGTHS)
def test_odd_lengths(length, dtype):
    values, x = rows_of(length, dtype)
    got = x * cv.max(x, axis=1, keepdims=True) - x[0]
    np.testing.assert_array_equal(got, values * values.max(1, keepdims=True) - values[0])


@pytest.mark.parametrize("length", [35, 1001, 20_001])
def test_results_of_several_passes_and_widths(length):
    values, x = rows_of(length, "float32")
    doubled = x + x
    total = cv.sum(doubled, axis=1, keepdims=True)
    got = doubled, doubled > total, cv.astype(x - total, cv.int16), total
    cv.eval(*got)
    sums = 2 * values.sum(1, keepdims=True)
    for ours, want in zip(got, (2 * values, 2 * values > sums, values - sums, sums), strict=True):
        np.testing.assert_array_equal(ours, want)


@pytest.mark.parametrize("length", [35, 1001, 70_001])
def test_a_result_beside_one_fold(length):
    values, x = rows_of(length, "float32")
    shifted = x + x[0]
    total = cv.sum(shifted, axis=1)
    cv.eval(shifted, total)
    np.testing.assert_array_equal(shifted, values + values[0])
    np.testing.assert_array_equal(total, (values + values[0]).sum(1))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("length", [35, 1001])
def test_a_write_leaves_the_neighbours_of_its_rows(length, dtype):
    values, x = rows_of(length + 4, dtype)
    inner = x[:, 1:-3]
    inner[...] = inner - cv.max(inner, axis=1, keepdims=True)
    values[:, 1:-3] -= values[:, 1:-3].max(1, keepdims=True)
    np.testing.assert_array_equal(x, values)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64"])
@pytest.mark.parametrize(
    ("length", "columns"),
    [(12, 6001), (33, 2002), (100, 701), (257, 263), (1001, 259), (1500, 257)],
)
def test_columns_that_start_anywhere(columns, length, dtype):
    values = np.random.default_rng(length).integers(-8, 9, (length, columns)).astype(dtype)
    x = cv.asarray(values, copy=True)
    np.testing.assert_array_equal(x - cv.max(x, axis=0), values - values.max(0))
    np.testing.assert_array_equal(cv.sum(x, axis=0), values.sum(0, dtype="int64"))
    np.testing.assert_array_equal(cv.argmin(x[:, 1:], axis=0), values[:, 1:].argmin(0))
