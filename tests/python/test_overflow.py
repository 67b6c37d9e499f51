"""A result that fits its type is right, though a plain formula would overflow or underflow."""

import math
from fractions import Fraction

import cudavec as cv
import cudavec.numpy as xp
import numpy as np
import pytest
from common import assert_equal

REALS = ["float32", "float64"]
INEXACT = [*REALS, "complex64", "complex128"]


def array(values, dtype="float64"):
    return cv.asarray(np.asarray(values, dtype), copy=True)


def assert_near(got, want, dtype, ulps=8):
    info = np.finfo(dtype)
    np.testing.assert_allclose(
        np.asarray(got) / 4,
        np.asarray(want) / 4,
        rtol=ulps * info.eps,
        atol=info.smallest_subnormal,
    )


def extremes(dtype):
    """Powers of two whose squares are out of range."""
    top = np.finfo(dtype).maxexp
    return 2.0 ** (top - 2), 2.0 ** (2 - top)


@pytest.mark.parametrize("dtype", INEXACT)
def test_products(dtype):
    big, small = extremes(dtype)
    assert_equal(cv.prod(array([0, big, big, big], dtype)), np.zeros((), dtype))
    assert_equal(cv.prod(array([big] * 99 + [0], dtype)), np.zeros((), dtype))
    for values in ([2, 0.5] * 128, [big] * 3000 + [small] * 3000, [small, small, big, big]):
        assert_equal(cv.prod(array(values, dtype)), np.ones((), dtype))
    factors = np.array([[big, 3], [big, small], [-1.7, small], [small, big], [small, big]], dtype)
    want = [factors[2, 0], 3]
    assert_equal(cv.prod(array(factors, dtype), axis=0), np.array(want, dtype))
    assert_equal(cv.prod(array(factors.T, dtype), axis=1), np.array(want, dtype))
    assert_equal(cv.prod(array([big, small, small / 4], dtype)), np.array(small / 4, dtype))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", *REALS])
def test_products_keep_their_limits(dtype):
    def product(values):
        x = cv.asarray(values, dtype=getattr(cv, dtype))
        return float(cv.prod(x))

    assert product([4096.0] * 99 + [1 / 4096] * 99) == 1
    assert product([-4096.0] * 99) == -math.inf
    assert math.copysign(1, product([-1 / 4096] * 99)) == -1 and product([1 / 4096] * 99) == 0
    assert product([math.inf] + [1 / 4096] * 99) == math.inf
    assert math.isnan(product([math.inf, 0.0])) and math.isnan(product([math.nan, 2.0]))


@pytest.mark.parametrize("dtype", INEXACT)
def test_long_products_of_ordinary_factors(dtype):
    random = np.random.default_rng(0)
    logarithms = random.normal(size=100_000)
    x = np.exp(logarithms - logarithms.mean() + ("complex" in dtype) * 1j * logarithms)
    x = np.sort(x if "complex" in dtype else x.real).astype(dtype)
    want = np.exp(np.log(x.astype(np.clongdouble)).sum())
    assert_near(cv.prod(array(x, dtype)), want, dtype, ulps=4000)


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("length", [64, 20_000])
def test_running_products(dtype, length):
    big, small = extremes(dtype)
    zeros = cv.cumulative_prod(array([0] + [big] * (length - 1), dtype))
    assert_equal(zeros, np.zeros(length, dtype))
    x = np.tile(np.array([small, big, big, small, big, big, small, small], dtype), length // 8)
    want = np.tile(np.array([small, 1, big, 1, big, np.inf, big, 1], dtype), length // 8)
    assert_equal(cv.cumulative_prod(array(x, dtype)), want)
    columns = cv.cumulative_prod(array(np.stack([x, x, x], 1), dtype), axis=0)
    assert_equal(columns, np.stack([want, want, want], 1))


@pytest.mark.parametrize("dtype", INEXACT)
def test_means(dtype):
    info = np.finfo(dtype)
    turn = 1 - 1j if "complex" in dtype else 1
    for size in (float(info.max) / 4, float(info.smallest_subnormal) * 4):
        x = np.array([[2 * size * turn, 3 * size * turn] * 500, [1, 2] * 500], dtype)
        want = [2.5 * size * turn, 1.5]
        assert_near(cv.mean(array(x, dtype), axis=1), want, dtype)
        assert_near(cv.mean(array(x.T, dtype), axis=0), want, dtype)
        assert_near(cv.nanmean(array([*x[0], np.nan], dtype)), want[0], dtype)
    assert complex(cv.mean(array([np.inf, 1], dtype))).real == np.inf


def test_mean_of_bfloat16():
    x = cv.asarray([2.0**127, 2.0**126] * 8, dtype=cv.bfloat16)
    assert float(cv.mean(x)) == 1.5 * 2.0**126


@pytest.mark.parametrize("dtype", INEXACT)
def test_spreads_and_norms(dtype):
    info = np.finfo(dtype)
    turn = 0.6 + 0.8j if "complex" in dtype else 1
    sizes = 2.0 ** np.arange(info.minexp - 8, info.maxexp - 3, 7.0)
    x = np.outer(sizes, [turn, -turn] * 8).astype(dtype)
    for values, axis in ((x, 1), (x.T, 0)):
        assert_near(cv.std(array(values, dtype), axis=axis), abs(x[:, 0]), dtype)
        norms = cv.linalg.vector_norm(array(values, dtype), axis=axis)
        assert_near(norms / 4, abs(x[:, 0]), dtype)
    assert_near(cv.std(array([info.max, -info.max] * 9, dtype)), info.max, dtype)
    assert_equal(cv.std(array([info.max] * 9, dtype)), np.zeros((), info.dtype))
    edge = math.sqrt(info.max) / 2
    assert_near(cv.var(array([edge, -edge] * 50, dtype)), edge**2, dtype)


def exact_quotient(a, b):
    p, q, r, s = (Fraction(float(it)) for it in (a.real, a.imag, b.real, b.imag))
    return (p * r + q * s) / (r * r + s * s), (q * r - p * s) / (r * r + s * s)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_quotients(dtype):
    info = np.finfo(dtype)
    top, least = float(info.max), float(info.smallest_subnormal)
    parts = [top, -0.6 * top, math.sqrt(top), 3.0, 0.0, -float(info.tiny), 5 * least]
    numbers = np.array([complex(p, q) for p in parts for q in parts if p or q], dtype)
    got = np.asarray(array(numbers, dtype)[:, None] / array(numbers, dtype))
    checked = 0
    for i, j in np.ndindex(got.shape):
        want = exact_quotient(numbers[i], numbers[j])
        size = max(map(abs, want))
        if size < Fraction(top) / 2:
            found = complex(got[i, j])
            error = max(abs(Fraction(found.real) - want[0]), abs(Fraction(found.imag) - want[1]))
            assert error <= 4 * Fraction(float(info.eps)) * size + 2 * Fraction(least), (i, j)
            checked += 1
    assert checked > got.size / 2
    big = extremes(dtype)[0]
    assert_near(1 / array([complex(big, big)], dtype), [(0.5 - 0.5j) / big], dtype)
    assert_equal(array([complex(big, big)], dtype) ** -2, np.zeros(1, dtype))


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("size", [2, 12, 40])
def test_subnormal_pivots(dtype, size):
    tiny = float(np.finfo(dtype).tiny) / 64
    a = np.eye(size, dtype=dtype)
    a[0, 0], a[1, 1], a[0, 1] = tiny, 2, tiny
    for matrices in (a, a.T, np.stack([a, a.T])):
        x = array(matrices, dtype)
        assert_equal(cv.linalg.det(x), np.full(matrices.shape[:-2], 2 * tiny, dtype))
        sign, logarithm = cv.linalg.slogdet(x)
        assert_near(sign, 1, dtype)
        assert_near(logarithm, math.log(2 * tiny), dtype)
        sides = array(matrices @ np.full((size, 1), 4, dtype), dtype)
        assert_near(cv.linalg.solve(x, sides), np.full(sides.shape, 4), dtype)


@pytest.mark.parametrize("dtype", INEXACT)
def test_inverses_at_any_scale(dtype):
    a = np.random.default_rng(0).normal(size=(3, 12, 12)) + 9 * np.eye(12)
    a = (a * (1 + 2j) if "complex" in dtype else a).astype(dtype)
    want = np.linalg.inv(a)
    for scale in np.array(extremes(dtype)) * [2.0**-30, 2.0**30]:
        got = np.asarray(cv.linalg.inv(array(a * scale, dtype))) * scale
        np.testing.assert_allclose(got, want, atol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", INEXACT)
def test_determinants_of_extreme_matrices(dtype):
    big, small = extremes(dtype)
    diagonal = np.diag([big, big, 3, small, small])
    assert_near(cv.linalg.det(array(diagonal, dtype)), 3, dtype)
    growing = array(np.array([[1, 1], [-1, 1]]) * (2 * big), dtype)
    assert_near(cv.linalg.slogdet(growing)[1], 2 * math.log(big) + math.log(8), dtype)
    assert_near(cv.linalg.solve(growing, array([2 * big, 2 * big], dtype)), [0, 1], dtype)


@pytest.mark.parametrize("dtype", REALS)
def test_ldexp_of_extremes(dtype):
    info = np.finfo(dtype)
    x = array([0, np.inf, info.max, info.smallest_subnormal], dtype)
    got = cv.ldexp(x, array([1e6, -1e6, -1.5, 100.5], dtype))
    want = [0, np.inf, info.max * 2**-1.5, float(info.smallest_subnormal) * 2**100.5]
    assert_near(got, want, dtype)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_products(dtype):
    root = 2.0 ** (np.finfo(dtype).maxexp // 2)
    z = array([(1.0625 + 0.4375j) * root, (1 + 1j) * root, math.inf, 8 / root], dtype)
    want = [complex(0.9375 * root * root, 0.9296875 * root * root), complex(0, math.inf)]
    for got in z * z, z**2, cv.square(z), cv.fma(z, z, 0):
        assert got[:2].tolist() == want and got[2].item().real == math.inf
    assert (z[3] * z[0]).tolist() == 8.5 + 3.5j
    assert cv.fma(z[0], z[0], -root * (root / 2)).item().real == 0.4375 * root * root


@pytest.mark.parametrize("dtype", REALS)
def test_lines_and_areas_between_extremes(dtype):
    big = 3 * extremes(dtype)[0]
    assert cv.lerp(array([-big], dtype), array([big], dtype), 0.75).tolist() == [big / 2]
    assert cv.gradient(array([big, 0, -big], dtype)).tolist() == [-big] * 3
    assert cv.gradient(array([-big, big], dtype), 4).tolist() == [big / 2] * 2
    assert cv.trapezoid(array([big, big], dtype)).tolist() == big


@pytest.mark.parametrize("dtype", INEXACT)
def test_covariances_at_any_scale(dtype):
    big, small = extremes(dtype)
    x = array([[big, -big] * 8, [-small, small] * 8], dtype)
    assert_near(cv.corrcoef(x), [[1, -1], [-1, 1]], dtype)
    assert_near(cv.cov(x, correction=0)[0, 1], -1, dtype)
    assert_near(cv.cov(x[0] / math.sqrt(big), correction=0), big, dtype)


def check_scaling(f, dtype, shape, degree=1, small=True):
    """f(s * x) is s^degree * f(x), where x is in (-2, 2) and s is near either end of the range."""
    x = np.random.default_rng(0).uniform(-1.2, 1.9, shape).astype(dtype)
    want, info = np.asarray(f(array(x, dtype))), np.finfo(dtype)
    room = max(math.frexp(abs(want).max())[1], 1) if degree else 1
    for exponent in [info.maxexp - room, *[info.minexp + 24] * small]:
        exponent //= max(degree, 1)
        got = np.ldexp(np.asarray(f(array(np.ldexp(x, exponent), dtype))), -degree * exponent)
        np.testing.assert_allclose(got, want, rtol=0, atol=32 * info.eps * abs(want).max())


def uneven(x):
    return cv.asarray([0.0, 1, 10, 10.5, 40, 41, 41.25, 90], dtype=x.dtype)


def labels(x):
    return cv.zeros(x.shape[0], dtype=cv.int64)


LINEAR = {
    "gradient": lambda x: cv.gradient(x[0], uneven(x)),
    "gradient with curved ends": lambda x: cv.gradient(x[0], uneven(x), edge_order=2),
    "even gradient with curved ends": lambda x: cv.gradient(x, 0.5, axis=1, edge_order=2),
    "trapezoid": lambda x: cv.trapezoid(cv.concat([abs(x), -abs(x[1:])])),
    "interp": lambda x: cv.interp(uneven(x) * 0.99e-9, uneven(x) * 1e-9, x[0]),
    "interp far apart": lambda x: cv.interp(uneven(x) * 0.99e30, uneven(x) * 1e30, x[0]),
    "avg_pool1d": lambda x: cv.avg_pool1d(x, 4),
    "avg_pool2d": lambda x: cv.avg_pool2d(x[None], 3, 2, 1, count_include_pad=False),
    "adaptive_avg_pool2d": lambda x: cv.adaptive_avg_pool2d(x[None], (3, 2)),
    "area": lambda x: cv.interpolate(x[None], 3, mode="area"),
    "nanmean": lambda x: xp.nanmean(xp.where(x < 0, math.nan, x), axis=0),
    "mean where": lambda x: xp.mean(x, axis=0, where=x > 0),
    "std": lambda x: xp.std(x, axis=0),
    "nanstd": lambda x: xp.nanstd(xp.where(x < 0, math.nan, x), axis=0, ddof=1),
    "average": lambda x: xp.average(x, axis=1, weights=uneven(x)),
}


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("name", LINEAR)
def test_means_and_slopes_at_any_scale(name, dtype):
    check_scaling(LINEAR[name], dtype, (40, 8))


NORMS = {
    "layer": lambda x: cv.layer_norm(x, x.shape[1:], eps=0),
    "rms": lambda x: cv.rms_norm(x, x.shape[1:], eps=0),
    "group": lambda x: cv.group_norm(x, 2, eps=0),
    "batch": lambda x: cv.batch_norm(x, None, None, training=True, eps=0),
}


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("name", NORMS)
def test_normalising_at_any_scale(name, dtype):
    check_scaling(NORMS[name], dtype, (6, 4, 50), degree=0)


@pytest.mark.parametrize("dtype", ["bfloat16", *REALS])
def test_normalising_large_values_with_the_usual_eps(dtype):
    x = cv.asarray([2.0**100, -(2.0**100)] * 4, dtype=getattr(cv, dtype))
    assert cv.layer_norm(x, (8,)).tolist() == cv.rms_norm(x, (8,)).tolist() == [1, -1] * 4


@pytest.mark.parametrize(("exponent", "eps"), [(127, 1e-5), (70, 1e-5), (0, 0), (-100, 0)])
def test_batches_of_bfloat16_at_any_scale(exponent, eps):
    x = np.random.default_rng(0).integers(-120, 121, (300, 4, 5)) / 64
    want = (x - x.mean((0, 2), keepdims=True)) / x.std((0, 2), keepdims=True)
    mean, variance = cv.zeros(4, dtype=cv.float32), cv.zeros(4, dtype=cv.float32)
    given = cv.astype(array(np.ldexp(x, exponent)), cv.bfloat16)
    got = cv.batch_norm(given, mean, variance, training=True, momentum=1, eps=eps)
    np.testing.assert_allclose(np.asarray(cv.astype(got, cv.float32)), want, atol=2**-7)
    np.testing.assert_allclose(np.ldexp(np.asarray(mean), -exponent), x.mean((0, 2)), atol=1e-5)


@pytest.mark.parametrize("dtype", REALS)
def test_given_statistics_far_from_the_values(dtype):
    big = 3 * extremes(dtype)[0]
    got = cv.batch_norm(array([[big]], dtype), array([-big], dtype), array([16], dtype), eps=0)
    assert_near(got, [[big / 2]], dtype)


TRANSFORMS = {
    "ifft": lambda x: cv.fft.ifft(x + 0j),
    "ifftn": lambda x: cv.fft.ifftn(x + 0j),
    "irfft": lambda x: cv.fft.irfft(x + 0j),
    "ihfft": cv.fft.ihfft,
    "forward": lambda x: cv.fft.rfftn(x, norm="forward"),
    "ortho": lambda x: cv.fft.fft(x + 0j, norm="ortho"),
}


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [4, 60, 1000])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_scaled_transform_is_a_mean(name, length, dtype):
    def parts(x):
        return cv.real(TRANSFORMS[name](abs(x) / 2) + 0j)

    check_scaling(parts, dtype, (3, length))


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("length", [64, 1000, 30_000])
@pytest.mark.parametrize("name", ["ifft", "irfft", "rfft"])
def test_each_line_of_a_scaled_transform_keeps_its_digits(name, length, axis, dtype):
    info = np.finfo(dtype)
    exponents = np.array([info.minexp, 0, info.maxexp - 1, info.minexp - 12, info.minexp + 9])[
        :, None
    ]
    lines = np.random.default_rng(length).integers(512, 1024, (5, length)) / 1024
    norm = "forward" if name == "rfft" else "backward"
    x = array(np.moveaxis(np.ldexp(lines, exponents), 1, axis).copy(), dtype)
    got = getattr(cv.fft, name)(x if name == "rfft" else x + 0j, axis=axis, norm=norm)
    got, want = np.moveaxis(np.asarray(got), axis, 1), getattr(np.fft, name)(lines, norm=norm)
    limits = 8 * info.eps + np.ldexp(float(info.smallest_subnormal), -exponents)
    for part in np.real, np.imag:
        assert (abs(np.ldexp(part(got).astype(float), -exponents) - part(want)) <= limits).all()


@pytest.mark.parametrize("length", [60, 40_000])
def test_a_tiny_transform_of_shifted_and_padded_values(length):
    lines = np.random.default_rng(0).integers(512, 1024, (3, length)) / 1024 + 0j
    x = cv.fft.ifftshift(array(lines * 2.0**-120, "complex64"))
    want = np.fft.ifft(np.fft.ifftshift(lines), n=length + 100)
    got = np.asarray(cv.fft.ifft(x, n=length + 100)).astype(complex) * 2.0**120
    np.testing.assert_allclose(got, want, rtol=0, atol=2.0**-22)


@pytest.mark.parametrize("shape", [(300, 300), (2, 6, 5, 4, 6)])
def test_a_tiny_transform_over_many_axes(shape):
    x = cv.ones(shape, dtype=cv.complex64) * 1.5e-38
    for transform in cv.fft.ifftn, cv.compile(cv.fft.ifftn):
        assert_near(np.asarray(transform(x)).real.max() * 1e30, 1.5e-8, "float32")


@pytest.mark.parametrize("dtype", REALS)
def test_losses_near_overflow(dtype):
    check_scaling(lambda x: cv.mse_loss(x, x[::-1]), dtype, 500, degree=2, small=False)
    check_scaling(lambda x: xp.nanvar(x), dtype, 500, degree=2, small=False)
    big = extremes(dtype)[0]
    logits = array([[-big, big]] * 8, dtype)
    assert_near(cv.cross_entropy(logits, labels(logits)), 2 * big, dtype)


@pytest.mark.parametrize("dtype", REALS)
def test_clipping_gradients_whose_squares_overflow(dtype):
    big = extremes(dtype)[0] / 2**30
    weights = [cv.zeros(1, dtype=getattr(cv, dtype)) for _ in range(2)]
    optimiser = cv.optim.SGD(weights, lr=1, max_grad_norm=5)
    optimiser.step([array([3 * big], dtype), array([-4 * big], dtype)])
    assert_near(cv.concat(weights), [-3, 4], dtype)


def test_a_small_variance_of_few_float16_values_among_many_nan():
    x = xp.asarray([1 / 64, -1 / 64] + [math.nan] * 60_000, dtype="float16")
    assert xp.nanvar(x).dtype == "float16" and xp.nanvar(x) == 1 / 4096
