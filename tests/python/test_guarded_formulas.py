"""Cross products, convolutions and other formulas overflow only if their results do.

Values are small whole numbers times a power of two, so each result is exact in any order.
"""

import math

import cudavec as cv
import cudavec.numpy as xp
import numpy as np
import pytest
from common import assert_equal

TYPES = ["float32", "float64", "complex64", "complex128"]


def whole(shape, dtype, low, high):
    parts = np.random.default_rng(np.prod(shape) + high).integers(low, high, (2, *shape))
    return parts[0] + 1j * parts[1] if "complex" in dtype else parts[0].astype(float)


def scaled(values, exponent, dtype):
    """Part by part, so that an infinity in one leaves the other as it is."""
    values = np.ascontiguousarray(values, dtype)
    with np.errstate(over="ignore"):
        return np.ldexp(values.view(np.finfo(dtype).dtype), exponent).view(dtype)


def ours(values, exponent, dtype):
    return cv.asarray(scaled(values, exponent, dtype), copy=True)


def assert_parts_equal(got, want):
    real = np.finfo(want.dtype).dtype
    assert np.isfinite(want.view(real)).any()
    assert_equal(np.ascontiguousarray(got).view(real), want.view(real))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("count", [5, 70_001])
def test_cross_products(count, dtype):
    half = np.finfo(dtype).maxexp // 2
    a, b = whole((count, 3), dtype, 1000, 1003), whole((count, 3), dtype, 1000, 1004)
    a[1], b[2] = 1, 0
    got = cv.linalg.cross(ours(a, half - 7, dtype), ours(b, half - 7, dtype))
    assert_parts_equal(got, scaled(np.cross(a, b), 2 * half - 14, dtype))


@pytest.mark.parametrize("dtype", TYPES[:2])
def test_parallel_vectors_of_the_largest_size(dtype):
    a = cv.asarray(np.full(3, np.finfo(dtype).max, dtype))
    assert_equal(cv.linalg.cross(a, -a), np.zeros(3, dtype))


@pytest.mark.parametrize("dtype", ["float16", *TYPES])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("order", [2, 3, 6])
def test_repeated_differences(order, axis, dtype):
    x, top = whole((300, 301), dtype, -3, 4), np.finfo(dtype).maxexp - 2
    got = cv.diff(ours(x, top, dtype), n=order, axis=axis)
    assert_parts_equal(got, scaled(np.diff(x, order, axis), top, dtype))


@pytest.mark.parametrize("dtype", ["float16", *TYPES])
@pytest.mark.parametrize("terms", [2, 9, 300])
def test_polynomials(terms, dtype):
    coefficients, top = whole((terms,), dtype, -3, 4), np.finfo(dtype).maxexp - 2
    coefficients[:2] = 3, -3 if terms == 2 else 3
    x = np.resize([0, 1, -1] + [2] * (terms == 2) + [1j] * ("complex" in dtype), 70_001)
    got = xp.polyval(ours(coefficients, top, dtype), ours(x, 0, dtype))
    assert_parts_equal(got, scaled(np.polyval(coefficients, x), top, dtype))


@pytest.mark.parametrize("dtype", TYPES[:2])
def test_polynomials_at_the_ends_of_the_range(dtype):
    limits = np.finfo(dtype)
    step = 2.0 ** (limits.maxexp - limits.nmant - 1)
    for coefficients, x, want in [
        ([2, -step], 2.0 ** (limits.maxexp - 1), limits.max),
        ([1e20, limits.smallest_subnormal], 0, limits.smallest_subnormal),
    ]:
        assert xp.polyval(xp.asarray(coefficients, dtype), xp.asarray(x, dtype)) == want


def correlation(x, mask, boundary):
    """Of the same size as x, for a mask with odd extents."""
    widths = [(0, 0)] * (x.ndim - mask.ndim) + [(n // 2, n // 2) for n in mask.shape]
    padded = np.pad(x, widths, "wrap" if boundary == "wrap" else "constant")
    axes = tuple(range(-mask.ndim, 0))
    windows = np.lib.stride_tricks.sliding_window_view(padded, mask.shape, axes)
    return (windows * mask.conj()).sum(axes)


# Single sums, shared sums, long rows, tiles, and tiles of volumes.
STENCILS = [
    ((9,), (3,)),
    ((5, 7), (17, 17)),
    ((3, 2500), (21,)),
    ((2, 45, 70), (3, 5)),
    ((4, 12, 20), (3, 3, 3)),
]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("boundary", ["zero", "wrap"])
@pytest.mark.parametrize(("shape", "taps"), STENCILS)
def test_correlations(shape, taps, boundary, dtype):
    half = np.finfo(dtype).maxexp // 2
    x, mask = whole(shape, dtype, -4, 5), whole(taps, dtype, -4, 5)
    x.flat[:3], mask.flat[:3] = 4, (4, -4, 1)
    factors = ours(x, half, dtype), ours(mask, half - 4, dtype)
    got = cv.correlate(*factors, "same", boundary=boundary, method="direct")
    assert_parts_equal(got, scaled(correlation(x, mask, boundary), 2 * half - 4, dtype))


@pytest.mark.parametrize("large", ["inputs", "weights"])
@pytest.mark.parametrize("boundary", ["zero", "wrap"])
@pytest.mark.parametrize(("shape", "taps"), STENCILS)
def test_correlations_with_few_large_factors(shape, taps, boundary, large):
    """Two large products meet in the sums at the mask's opposite corners, and cancel."""
    x, mask = np.zeros(shape), np.zeros(taps)
    reach = [min(n, m) - 1 for n, m in zip(shape[-len(taps) :], taps, strict=True)]
    corner = tuple((n - 1 - r) // 2 for n, r in zip(taps, reach, strict=True))
    mask[corner], mask[tuple(np.add(corner, reach))] = 4, -3
    generator = np.random.default_rng(1)
    for _ in range(3):
        first = generator.integers(np.subtract(shape[-len(taps) :], reach))
        x[(..., *first)] = x[(..., *(first + reach))] = 1
    bits = (126, 0) if large == "inputs" else (2, 124)
    factors = ours(x, bits[0], "float32"), ours(mask, bits[1], "float32")
    got = cv.correlate(*factors, "same", boundary=boundary, method="direct")
    want = correlation(x, mask, boundary)
    assert (want == 1).any()
    assert_parts_equal(got, scaled(want, 126, "float32"))


@pytest.mark.parametrize("dtype", TYPES[:2])
@pytest.mark.parametrize("shape", [(1, 12), (1, 600), (20, 20)])
def test_what_is_not_finite_reaches_only_its_own_sums(shape, dtype):
    big = np.finfo(dtype).max
    x = np.full(shape, big, dtype)
    x[:, 3], x[:, 8] = math.nan, math.inf
    want = np.zeros((shape[0], shape[1] - 1), dtype)
    want[:, [2, 3, 7, 8]] = math.nan, math.nan, -math.inf, math.inf
    mask = cv.asarray(np.array([big, -big], dtype))
    assert_equal(cv.correlate(cv.asarray(x), mask, "valid", method="direct"), want)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("sign", [1, -1])
def test_convolutions_whose_spectra_do_not_fit(sign, dtype):
    bits = sign * (np.finfo(dtype).maxexp - 4)
    x, mask = whole((2, 1000), dtype, 1, 8), whole((31,), dtype, 1, 8)
    levels = np.array([[bits], [bits // 2]])
    got = cv.correlate(ours(x, levels, dtype), ours(mask, -bits, dtype), "same", method="fft")
    want = scaled(correlation(x, mask, "zero"), levels - bits, dtype)
    np.testing.assert_allclose(np.asarray(got), want, rtol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("length", [40, 3001])
def test_rescues_inside_folds(length, axis):
    """Of values that change along a row, and of ones that do not, in two passes."""
    x = whole((length, 33), "float32", -3, 4)
    array = ours(x, 126, "float32")
    inner, edge = (cv.diff(it, n=2, axis=0) for it in (array, array[:, :1]))
    both = cv.minimum(inner, edge)
    got = cv.maximum(both, cv.min(cv.abs(both), axis=axis, keepdims=True))
    model = np.minimum(np.diff(x, 2, 0), np.diff(x[:, :1], 2, 0))
    want = np.maximum(model, abs(model).min(axis, keepdims=True))
    assert_parts_equal(got, scaled(want, 126, "float32"))


@pytest.mark.parametrize("dtype", TYPES[:2])
def test_cubic_resampling(dtype):
    """A cubic overshoots, so its partial sums and its first pass may be out of range."""
    x, top = whole((1, 2, 9, 8), dtype, -7, 8), np.finfo(dtype).maxexp - 3
    x[0, 0] = 7.5
    grid = cv.asarray((whole((1, 9, 9, 2), dtype, -31, 32) / 32).astype(dtype))
    for resample in [
        lambda x: cv.interpolate(x, size=(20, 19), mode="bicubic"),
        lambda x: cv.interpolate(x, size=(5, 7), mode="bicubic", antialias=True),
        lambda x: cv.grid_sample(x, grid, mode="bicubic"),
    ]:
        want = np.asarray(resample(ours(x, 0, dtype)))
        assert_parts_equal(resample(ours(x, top, dtype)), scaled(want, top, dtype))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("rtol", "atol"), [(1.5, 0), (0.75, 2), (0, 3.5)])
def test_closeness_of_values_whose_distance_does_not_fit(rtol, atol, dtype):
    a, b = whole((2, 400), dtype, -3, 4)
    a[:2], b[:2] = math.inf, (math.inf, 3)
    top = np.finfo(dtype).maxexp - 2
    got = cv.isclose(ours(a, top, dtype), ours(b, top, dtype), rtol=rtol, atol=atol * 2.0**top)
    assert_equal(got, np.isclose(a, b, rtol, atol))


@pytest.mark.parametrize("dtype", TYPES[:2])
@pytest.mark.parametrize("bins", [1, 4, 12])
def test_histograms_whose_range_is_longer_than_any_float(bins, dtype):
    x, top = whole((500,), dtype, -6, 7), np.finfo(dtype).maxexp - 3
    counts, edges = cv.histogram(ours(x, top, dtype), bins=bins)
    want = np.histogram(x, bins)
    assert_equal(counts, want[0])
    assert_equal(edges, scaled(want[1], top, dtype))
