"""Gradients near the ends of the range, in tails, and where a plain formula cancels."""

import math

import cudavec as cv
import numpy as np
import pytest

REALS = ["float32", "float64"]
COMPLEX = ["complex64", "complex128"]


def slopes(function, values, dtype):
    x = cv.asarray(np.asarray(values, dtype), copy=True)
    return np.asarray(cv.grad(lambda x: cv.sum(cv.real(function(x))))(x).to_device("cpu"))


def check(function, values, dtype, want, ulps=16):
    got = slopes(function, values, dtype)
    np.testing.assert_allclose(got, want, rtol=ulps * np.finfo(dtype).eps, equal_nan=False)


def beyond_squares(dtype):
    return 2.0 ** (np.finfo(dtype).maxexp * 3 // 4)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("power", [1, -1])
def test_angles(power, dtype):
    size = beyond_squares(dtype) ** power
    point, want = np.array([3, 4]) * size, np.array([4, -3]) / 25 / size
    check(lambda x: cv.atan2(x[0], x[1]), point, dtype, want)
    check(lambda x: cv.angle(cv.complex(x[1], x[0])), point, dtype, want)


@pytest.mark.parametrize("dtype", REALS + COMPLEX)
def test_inverse_sines_of_large_values(dtype):
    size = beyond_squares(dtype)
    check(cv.asinh, [size, -size], dtype, [1 / size, 1 / size])
    if dtype in COMPLEX:
        z = (3 + 4j) * size
        check(cv.asinh, [z, -z], dtype, np.conj([1 / z, 1 / z]))
        check(cv.asin, [z, -z], dtype, np.conj([1j / z, 1j / z]))
        check(cv.acos, [z, -z], dtype, np.conj([-1j / z, -1j / z]))
        for function in (cv.atan, cv.atanh):
            check(function, [z, -z], dtype, [0, 0])


@pytest.mark.parametrize("dtype", REALS)
def test_beside_poles(dtype):
    gap = round(np.finfo(dtype).eps ** -0.5 / 3) * float(np.finfo(dtype).eps)
    rest = gap * (2 - gap)
    check(cv.asin, [1 - gap, gap - 1], dtype, [rest**-0.5] * 2)
    check(cv.acos, [1 - gap, gap - 1], dtype, [-(rest**-0.5)] * 2)
    check(cv.atanh, [1 - gap, gap - 1], dtype, [1 / rest] * 2)
    # digamma(-1 + t) = -1 / t + 1 - gamma + 2.645 t + O(t^2)
    check(cv.lgamma, [gap - 1], dtype, [-1 / gap + 1 - np.euler_gamma + 2.645 * gap])


@pytest.mark.parametrize("dtype", REALS + COMPLEX)
def test_sinc_near_zero(dtype):
    x = np.array([0, 1e-30, -1e-6, 1e-3, 0.05, -0.158, 0.162, 0.3], dtype)
    if dtype in COMPLEX:
        x *= 0.6 + 0.8j
    t = math.pi * x.astype(np.result_type(x, float))
    terms = [(-1) ** k * 2 * k / math.factorial(2 * k + 1) * t ** (2 * k - 1) for k in range(1, 12)]
    check(cv.sinc, x, dtype, np.conj(math.pi * sum(terms)), ulps=64)


@pytest.mark.parametrize("dtype", REALS)
def test_sinc_of_large_whole_numbers(dtype):
    even = 1 / float(np.finfo(dtype).eps)
    check(cv.sinc, [even, even + 1], dtype, [1 / even, -1 / (even + 1)])


@pytest.mark.parametrize("dtype", REALS)
def test_gelu_tanh_far_from_zero(dtype):
    size = beyond_squares(dtype)
    check(cv.gelu_tanh, [size, -size, math.inf], dtype, [1, 0, 1])
    x, root = np.array([-4.0, -6, -9]), math.sqrt(8 / math.pi)
    gate = 1 / (1 + np.exp(-root * (x + 0.044715 * x**3)))
    want = gate * (1 + (1 - gate) * x * root * (1 + 3 * 0.044715 * x**2))
    # The exponent reaches -66, and magnifies its own rounding as much.
    check(cv.gelu_tanh, x, dtype, want, ulps=256)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("function", [cv.softplus, cv.gelu_tanh, cv.sinc])
def test_second_gradients_far_from_zero(function, dtype):
    first = cv.grad(lambda x: cv.sum(function(x)))
    assert (abs(slopes(first, [-1e6, 1e6], dtype)) < 1e-5).all()


@pytest.mark.parametrize("dtype", REALS + COMPLEX)
def test_products(dtype):
    big = beyond_squares(dtype)
    check(cv.prod, [1 / big, 3 / big], dtype, [3 / big, 1 / big])
    check(cv.prod, [big, 3 * big], dtype, [3 * big, big])
    check(cv.prod, [0, 0, big, big, big], dtype, np.zeros(5))
    columns = [[0, 1 / big], [big, 1 / big], [1 / big, 1]]
    check(lambda x: cv.prod(x, axis=0), columns, dtype, [[1, 1 / big], [0, 1 / big], [0, 0]])
    assert (slopes(cv.prod, [0, big, big, big], dtype)[1:] == 0).all()


@pytest.mark.parametrize("dtype", REALS + COMPLEX)
def test_spreads(dtype):
    limits = np.finfo(dtype)
    steps = np.array([-1.5, -0.5, 0.5, 1.5])
    offset = 1 / float(limits.eps) + np.arange(4)
    check(cv.var, offset, dtype, steps / 2)
    check(cv.std, offset, dtype, steps / 4 / math.sqrt(1.25))
    lopsided, want = np.array([1, -1, -1, -1]), np.array([3, -1, -1, -1]) / 4 / math.sqrt(3)
    for size in (0.875 * limits.max, 2 * limits.tiny):
        check(cv.std, lopsided * size, dtype, want)
        check(lambda x: cv.std(x, axis=0), np.outer(lopsided, [size, 1]), dtype, np.c_[want, want])


@pytest.mark.parametrize("dtype", REALS)
def test_logsumexp_whose_result_is_rounded(dtype):
    level = 1 / float(np.finfo(dtype).eps)
    check(cv.logsumexp, [level, level + 1], dtype, [1 / (1 + math.e), 1 / (1 + 1 / math.e)])
    check(cv.logsumexp, [1e30] * 4, dtype, [0.25] * 4)
    assert slopes(cv.logsumexp, [math.inf, 1], dtype)[1] == 0
