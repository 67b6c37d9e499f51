"""Small terms are not lost beside large ones, and nothing is narrowed too early."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

import cudavec as cv
import numpy as np
import pytest
from common import assert_equal
from scipy import special

REALS = ["float32", "float64"]


def array(values, dtype="float64"):
    return cv.asarray(np.asarray(values, dtype), copy=True)


def assert_near(got, want, dtype, ulps=8):
    np.testing.assert_allclose(np.asarray(got), want, rtol=ulps * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", REALS)
def test_gelu_in_its_negative_tail(dtype):
    def exact(x):
        with localcontext(prec=50):
            gaussian = float((Decimal(x) ** 2 / -2).exp())
        return x / 2 * special.erfcx(-x / math.sqrt(2)) * gaussian

    x = np.linspace(-12.5 if dtype == "float32" else -37, 1, 1500).astype(dtype)
    assert_near(cv.gelu(array(x, dtype)), [exact(float(it)) for it in x], dtype)
    assert_near(cv.gelu(array([-9], dtype)), -1.0157295653584566e-18, dtype, ulps=4)
    limits = cv.gelu(array([-np.inf, -1e30, 1e30, np.inf, np.nan], dtype))
    assert_equal(limits, np.array([0, 0, 1e30, np.inf, np.nan], dtype))


def test_sigmoid_reaches_the_subnormals():
    assert float(cv.sigmoid(array(-92, "float32"))) == pytest.approx(math.exp(-92), 1e-4, 0)
    assert float(cv.sigmoid(array(-720))) == pytest.approx(math.exp(-720), 1e-9, 0)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [2, 700, 50_000])
def test_logarithms_of_sums_near_one(dtype, length):
    x = np.full((3, length), -50.0)
    x[:, 1] = 0
    small = (length - 1) * math.exp(-50)
    for values, axis in ((x, 1), (x.T, 0)):
        assert_near(cv.logsumexp(array(values, dtype), axis=axis), [small] * 3, dtype)
        shifted = cv.log_softmax(array(values + 7, dtype), axis=axis)
        assert_near(cv.max(shifted, axis=axis), [-small] * 3, dtype)
    assert_near(cv.logsumexp(array([3] * length, dtype)), 3 + math.log(length), dtype)


@pytest.mark.parametrize(
    ("dtype", "offset"),
    [
        ("float16", 2040),
        ("float32", 10**7),
        ("float64", 2**52),
        ("complex64", 10**7 + 10**7 * 1j),
        ("int64", -(10**18)),
        ("uint64", 2**64 - 4),
    ],
)
def test_variance_about_a_mean_that_rounds(dtype, offset):
    x = np.array([[offset + it for it in (1, 0, 2, 3)] * 25] * 2, dtype)
    assert np.asarray(cv.var(array(x, dtype), axis=1)).tolist() == [1.25, 1.25]
    assert np.asarray(cv.var(array(x.T, dtype), axis=0)).tolist() == [1.25, 1.25]
    assert float(cv.std(array(x[0, :2], dtype))) == 0.5


@pytest.mark.parametrize("dtype", REALS)
def test_equal_values_have_no_spread(dtype):
    x = np.repeat(np.linspace(0.1, 99, 50)[:, None], 1237, 1)
    assert_equal(cv.std(array(x, dtype), axis=1), np.zeros(50, dtype))


def test_variance_across_all_of_int64():
    assert float(cv.std(array([-(2**63), 2**63 - 1], "int64"))) == 2.0**63


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_exponentials_of_stiff_matrices(dtype):
    a = np.array([[-1e18, 1, 0], [0, -1, 1], [0, 0, -40]])
    slow, fast = math.exp(-1), math.exp(-40)
    for matrices in (a, np.stack([a, np.eye(3)])):
        for turn in (lambda it: it, lambda it: it.swapaxes(-1, -2)):
            got = turn(np.asarray(cv.linalg.matrix_exp(array(turn(matrices), dtype))))
            got = got.reshape(-1, 3, 3)[0]
            assert_near(got[1:, 1:], [[slow, (slow - fast) / 39], [0, fast]], dtype, ulps=400)
            assert_near(got[0, :2], [0, slow / 1e18], dtype, ulps=400)


@pytest.mark.parametrize(
    ("dtype", "large"),
    [("float16", 80000), ("float16", 2.0**26), ("bfloat16", 2.0**150), ("float32", 2.0**150)],
)
def test_scalars_out_of_range_stay_wide(dtype, large):
    dtype = getattr(cv, dtype)
    small = 0.25 if large == 80000 else 2.0**-14 if dtype == cv.float16 else 2.0**-100
    x, product = cv.asarray([small], dtype=dtype), cv.asarray([small * large], dtype=dtype)
    for got, want in (
        (x * large, product),
        (large * x, product),
        (x / (1 / large), product),
        (product / large, x),
        (product * (1 / large), x),
        (cv.fma(x, large, 0), product),
    ):
        assert got.dtype == dtype and float(got[0]) == float(want[0])
    x *= large
    assert x.dtype == dtype and float(x[0]) == float(product[0])


def test_other_scalars_take_the_type():
    assert float(array(60000, "float16") - 70000) == -10000
    assert_equal(array([2.0**-100], "complex64") * 2.0**150 * 1j, np.array([2.0**50 * 1j], "F"))
    x = np.linspace(1, 9, 99).astype("float16")
    assert_equal(array(x, "float16") * 0.1, x * np.float16(0.1))
    assert bool(array(np.inf, "float16") == 80000)


@pytest.mark.parametrize("order", [0, 1, 2, 7, 24, -3])
def test_bessel_functions_far_out(order):
    # Bessel's integral, which a mean over a whole period gives exactly.
    x = np.concatenate([np.linspace(25, 90, 300), np.geomspace(90, 900, 99)])
    angles = np.arange(1200, dtype=np.longdouble) * (np.arctan(np.longdouble(1)) / 150)
    want = np.cos(order * angles - x[:, None] * np.sin(angles)).mean(1)
    assert abs((np.asarray(cv.bessel_j(order, array(x))) - want) * np.sqrt(x)).max() < 1e-14
    assert_near(cv.bessel_j(1, array([1e8])), 7.306391181551855e-05, "float64")


@pytest.mark.parametrize("dtype", ["float16", *REALS])
@pytest.mark.parametrize(
    ("start", "stop", "count"),
    [(0, 15, 23), (-1, 1, 11), (0.1, 0.7, 1001), (9.3, -4.1, 777), (1000, 1000.5, 99), (5, 5, 3)],
)
def test_linspace_rounds_once(dtype, start, stop, count):
    kind = getattr(cv, dtype)
    got = np.asarray(cv.linspace(start, stop, count, dtype=kind))
    step = (Fraction(stop) - Fraction(start)) / (count - 1)
    for i, value in enumerate(got):
        want = Fraction(start) + i * step
        half = Fraction(float(np.spacing(abs(value)))) / 2
        assert abs(Fraction(float(value)) - want) <= half * Fraction(21, 20) and (want or not value)
    assert_equal(cv.linspace(start, stop, count - 1, dtype=kind, endpoint=False), got[:-1])


def test_linspace_at_the_ends_of_a_type():
    top = np.finfo("float64").max
    assert_equal(cv.linspace(-top, top, 5), np.array([-1, -0.5, 0, 0.5, 1]) * top)
    assert_equal(cv.linspace(-top, top, 2), np.array([-top, top]))
    want = np.linspace(0, 1e-38, 999).astype("float32")
    assert_equal(cv.linspace(0, 1e-38, 999, dtype=cv.float32), want)


def test_long_float32_ranges():
    count = 2**25 + 3
    for got in (
        cv.linspace(0, 0.75 * (count - 1), count, dtype=cv.float32),
        cv.arange(0, 0.75 * count, 0.75, dtype=cv.float32),
    ):
        assert_equal(got[-999:], (0.75 * np.arange(count - 999, count)).astype("float32"))
    want = (-1 + 0.1 * np.arange(20)).astype("float32")
    assert_equal(cv.arange(-1, 1, 0.1, dtype=cv.float32), want)


@pytest.mark.parametrize(
    ("low", "high", "bins"), [(0, 1, 1000), (1000, 1001, 900), (999, 1e3, 9000)]
)
def test_float32_histograms_keep_to_their_edges(low, high, bins):
    edges = np.asarray(cv.histogram(array([low], "float32"), bins, (low, high))[1])
    x = np.concatenate([edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)])
    counts, _ = cv.histogram(array(x, "float32"), bins, (low, high))
    assert_equal(counts, np.histogram(x, edges)[0])


@pytest.mark.parametrize("dtype", [cv.float16, cv.bfloat16])
@pytest.mark.parametrize(("rows", "columns"), [(2, 3), (1, 40), (33, 40)])
def test_products_in_16_bits_are_scaled_and_offset_before_they_round(rows, columns, dtype):
    """The product is 65537, which neither type has."""
    a, b = cv.zeros((rows, 16), dtype=dtype), cv.zeros((16, columns), dtype=dtype)
    a[:, 0], b[0], a[:, 5], b[5] = 256, 256, 1, 1
    x = cv.full((rows, columns), -32768, dtype=dtype)
    for got, want in [
        (cv.addmm(x, a, b, beta=2), 1),
        (cv.addmm(x, a, b, alpha=0.5), 0.5),
        (cv.addmm(x, a, b, alpha=2**-10, beta=0), 64),
        (cv.linear(a * 0.5, b.T, x[0]), 0.5),
        (cv.linear(a[0] * 0.5, b.T, x[0]), 0.5),
        (cv.grad(lambda a: cv.addmm(x, a, b, alpha=0.25)[0, 0])(a)[0, 0], 64),
    ]:
        assert got.dtype == dtype
        assert cv.all(got == want)
