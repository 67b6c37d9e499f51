"""The promises of range and exactness, in functions that are composed from others."""

import math

import cudavec as cv
import numpy as np
import pytest
from common import assert_equal

INEXACT = ["float32", "float64", "complex64", "complex128"]
TURN = np.array([[1.0, 1], [1, -1]])


def array(values, dtype="float64"):
    return cv.asarray(np.asarray(values, dtype), copy=True)


def assert_near(got, want, unit=1.0):
    got = np.asarray(got).astype("complex128")
    np.testing.assert_allclose(got.real / unit, want, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(got.imag / unit, 0, atol=1e-4)


def ends(dtype):
    """Past the first, a norm of two overflows. The second is subnormal."""
    top = np.finfo(dtype).maxexp
    return 1.5 * 2.0 ** (top - 1), 0.75 * 2.0**-top


@pytest.mark.parametrize("dtype", INEXACT)
def test_what_comes_of_singular_values(dtype):
    sizes = (*ends(dtype), 3.0)
    x = array([TURN * size for size in sizes], dtype)
    assert_equal(cv.linalg.matrix_rank(x), np.array([2, 2, 2]))
    inverses = cv.linalg.pinv(x)
    fit = cv.linalg.lstsq(x, x[..., :1])
    assert_near(fit.solution, [[[1], [0]]] * 3)
    for i, size in enumerate(sizes):
        assert_near(inverses[i, ...], TURN, 0.5 / size)
        if i > 0:
            assert_near(fit.singular_values[i, ...], [math.sqrt(2)] * 2, size)
    mean = cv.linalg.lstsq(array([[1], [1]], dtype), array([sizes[0]] * 2, dtype))
    assert_near(mean.solution, [1], sizes[0])


@pytest.mark.parametrize("dtype", INEXACT)
def test_qr_of_a_long_column(dtype):
    big = ends(dtype)[0] / 1.25
    q, r = cv.linalg.qr(array([[big, 1], [big, 2]], dtype))
    assert_near(cv.abs(q), np.full((2, 2), math.sqrt(0.5)))
    assert_near(cv.abs(r[:, 0]), [math.sqrt(2), 0], big)
    assert_near(q @ r[:, 1], [1, 2])


@pytest.mark.parametrize("dtype", INEXACT)
def test_determinants_of_unlike_rows_and_columns(dtype):
    big = 2.0 ** (np.finfo(dtype).maxexp - 20)
    x = array([[[1 / big, big], [0, big]], [[big, 1 / big], [big, -1 / big]]], dtype)
    assert_near(cv.linalg.det(x), [1, -2])
    assert_near(cv.linalg.det(x.mT), [1, -2])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_subnormal_pivot_beside_a_large_entry(dtype):
    big, small = ends(dtype)
    x = cv.linalg.solve(array([[small, 0], [0, big]], dtype), array([small, big], dtype))
    assert_near(x, [1, 1])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_batches_of_small_systems_near_overflow(dtype):
    big = ends(dtype)[0]
    x = array([TURN * big, TURN], dtype)
    assert_near(cv.linalg.solve(x, x), [np.eye(2)] * 2)


def test_a_large_right_side_costs_a_small_one_nothing():
    sides = [1e-307 * (1 + 2**-52), 1e308]
    assert_equal(cv.linalg.solve(array(np.eye(2)), array(sides)), np.array(sides))


def test_norms_of_low_order():
    norm = cv.linalg.vector_norm
    assert_near(norm(array([1e-300] * 10), ord=1 / 400), 1, 1e100)
    assert_near(norm(array([1e300] * 10), ord=-1 / 400), 1, 1e-100)
    x = array([1e-25, 1e25], "float32")
    for p in (0.05, -0.05):
        assert_near(norm(x, ord=p), 1, (1e-25**p + 1e25**p) ** (1 / p))
    assert_near(norm(array([[0, 0], [0, 2], [1, 1]]), axis=1, ord=0.25), [0, 2, 16])


def test_narrow_products_are_rounded_once():
    a, b = array([300, 300, 0], "float16"), array([300, 301, 0], "float16")
    assert_equal(cv.linalg.cross(a, b), np.array([0, 0, 300], "float16"))
    gradient, x = array([300, -301], "float16"), array([-300, -300], "float16")
    _, for_weight = cv.prelu_backward(gradient, x, array([1], "float16"))
    assert_equal(for_weight, np.array([300], "float16"))


@pytest.mark.parametrize("length", [1, 100_000])
def test_an_added_scalar_stays_wide(length):
    x = cv.full((length,), -60000, dtype=cv.float16)
    cv.add_at(x, cv.asarray([0]), 70000)
    assert float(x[0]) == 10000
    x = cv.zeros(length, dtype=cv.float16)
    cv.add_at(x, cv.zeros(1024, dtype=cv.int64), 2.0**-30)
    assert float(x[0]) == 2.0**-20


def test_isclose():
    for dtype in ("int64", "uint64"):
        x = array([2**62, 2**62 + 1, 2**62 + 3], dtype)
        assert_equal(cv.isclose(x, 2**62 + 1, rtol=0, atol=1), np.array([True, True, False]))
    assert not cv.allclose(array([-(2**63)], "int64"), array([2**63 - 1], "int64"))
    assert cv.allclose(array([0], "uint64"), -1, atol=1)
    assert cv.allclose(array([2**63 - 1], "int64"), 2**63)
    z = array([1.5e308 + 1.5e308j], "complex128")
    assert not cv.allclose(array([1.5e308 + 1e308j], "complex128"), z)


def test_hardshrink_keeps_the_lowest_integer():
    assert_equal(cv.hardshrink(array([-128, 1], "int8"), lambd=1), np.array([-128, 0], "int8"))


def test_complex_logsumexp_keeps_a_small_term():
    assert_near(cv.logsumexp(array([0, -50], "complex128")), 1, math.exp(-50))


def test_density_between_long_integers():
    edges = array([2**60, 2**60 + 1, 2**60 + 3], "int64")
    assert_near(cv.histogram(edges[:2], bins=edges, density=True)[0], [0.5, 0.25])


def test_ranges_at_the_ends():
    big = 2.0**1022
    assert_equal(cv.arange(-3 * big, 3 * big, big), np.arange(-3, 3) * big)
    assert_equal(cv.arange(0, 1e-320, 1e10), np.zeros(1))
    assert_equal(cv.linspace(0, math.inf, 3), np.array([0, math.inf, math.inf]))


@pytest.mark.parametrize("dtype", [cv.float16, cv.bfloat16])
@pytest.mark.parametrize(
    ("f", "size"),
    [
        (lambda x: cv.trapezoid(x), 1),
        (lambda x: cv.trapezoid(x, 2.0**-30), 30_000),
        (lambda x: cv.unwrap(x, period=64), 30_000),
        (lambda x: cv.einsum("ij,k->ik", abs(x), cv.full(2, 2**-12, dtype=x.dtype)), 300),
    ],
)
def test_narrow_formulas_are_rounded_once(f, size, dtype):
    x = cv.astype(array(np.random.default_rng(3).uniform(-2, 2, (20, 500)) * size), dtype)
    assert f(x).dtype == dtype
    assert f(x).tolist() == cv.astype(f(cv.astype(x, cv.float32)), dtype).tolist()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_hessian_of_extremes(dtype):
    x, size = np.random.default_rng(4).integers(-3, 4, (9, 8)), 2.0 ** (np.finfo(dtype).maxexp - 2)
    want = np.asarray(cv.cyclic_hessian(array(x, dtype))) * size
    assert_equal(cv.cyclic_hessian(array(x * size, dtype)), want)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("size", [1, 2, 9, 32, 33])
def test_batches_of_matrices_that_need_pivoting(size, dtype):
    generator = np.random.default_rng(size)
    parts = generator.normal(size=(2, 150, size, size))
    x = (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]) / (4 * size)
    x = (x + [generator.permutation(np.eye(size)) for _ in x]).astype(dtype)
    sides, tolerance = x[::-1, :, :3], 100 * np.finfo(dtype).eps
    for got, want in [
        (cv.linalg.inv(array(x, dtype)), np.linalg.inv(x)),
        (cv.linalg.det(array(x, dtype)), np.linalg.det(x)),
        (cv.linalg.solve(array(x, dtype), array(sides, dtype)), np.linalg.solve(x, sides)),
    ]:
        np.testing.assert_allclose(np.asarray(got), want, tolerance, tolerance)
    x[77, :, size // 2] = 0
    assert np.flatnonzero(np.asarray(cv.linalg.det(array(x, dtype))) == 0).tolist() == [77]
    with pytest.raises(cv.linalg.LinAlgError, match=r"77.* singular"):
        cv.linalg.inv(array(x, dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "f",
    [
        lambda x, w: cv.cov(x, aweights=w),
        lambda x, w: cv.histogram(x[0], bins=3, weights=w, density=True)[0],
        lambda x, w: cv.cross_entropy(x, cv.arange(3), weight=w),
        lambda x, w: cv.cross_entropy(x, cv.arange(3), weight=w, label_smoothing=0.25),
    ],
)
def test_a_common_factor_of_weights_changes_nothing(f, sign, dtype):
    x, weights = array([[1, 2, 4], [3, 0, 1], [5, 5, 2]], dtype), array([3, 2, 3], dtype)
    factor = 2.0 ** (sign * (np.finfo(dtype).maxexp - 2))
    assert_equal(f(x, weights * factor), np.asarray(f(x, weights)))
