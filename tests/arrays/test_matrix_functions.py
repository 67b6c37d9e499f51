"""Powers and exponentials of matrices."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from matrices import FACTOR_TYPES, close, conditioned
from samples import layouts, sample
from scipy.linalg import expm


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("exponent", [0, 1, 2, 7, 12, -1, -5])
def test_matrix_power(exponent, dtype):
    x = conditioned((3, 4, 4), dtype, condition=1.5)
    expected = np.linalg.matrix_power(wide(x), exponent)
    close(lua("x:matrix_power(n)", x=x, n=exponent), expected, dtype)


def test_powers_of_integers():
    x = np.array([[1, 1], [1, 0]])
    expect(lua("x:matrix_power(90)", x=x), np.linalg.matrix_power(x, 90))
    close(lua("x:matrix_power(-3)", x=x), np.linalg.matrix_power(x, -3))
    expect(lua("x:matrix_power(math.mininteger)", x=-np.eye(2)), np.eye(2))


def test_the_first_power_is_a_copy():
    expect(lua("x:matrix_power(1):zero_(); return x", x=np.eye(2)), np.eye(2))


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", [(1, 1), (6, 6), (5, 3, 3)])
def test_matrix_exp(shape, dtype):
    for size in (1e-9, 0.3, 3):
        x = size * sample(shape, dtype)
        close(lua("x:matrix_exp()", x=x), expm(wide(x)), dtype, ulps=500)


def test_each_matrix_of_a_batch_is_scaled_for_itself():
    angles = np.array([0, 1e-12, 1, 40, 1e3, 1e6])
    results = lua("x:matrix_exp()", x=angles[:, None, None] * np.array([[0, -1], [1, 0]]))
    for result, angle in zip(results, angles, strict=True):
        cosine, sine = np.cos(angle), np.sin(angle)
        close(result, np.array([[cosine, -sine], [sine, cosine]]), ulps=8 * max(angle, 1))


@pytest.mark.parametrize("corner", [1e3, 1e8, 1e17])
def test_a_large_norm_with_small_powers_loses_no_accuracy(corner):
    expected = [[np.e, corner * np.sinh(1)], [0, 1 / np.e]]
    expect(lua("x:matrix_exp()", x=np.array([[1, corner], [0, -1]])), expected, ulps=16)


def test_stiff_matrices():
    rates = 1e4 * np.array([[-1.0, 1], [3, -3]])
    close(lua("x:matrix_exp()", x=rates), np.array([[0.75, 0.25]] * 2), ulps=1e5)
    expect(lua("x:matrix_exp()", x=-1e300 * np.eye(2)), np.zeros((2, 2)))
    expect(lua("x:matrix_exp()", x=np.diag([700.0, -700])), np.diag(np.exp([700, -700])), ulps=4e3)


def test_a_matrix_that_is_not_finite_gives_nan():
    x = sample((3, 2, 2))
    expected = expm(x)
    x[1, 0, 1], expected[1] = np.inf, np.nan
    expect(lua("x:matrix_exp()", x=x), expected, ulps=500, scale=1)


def test_other_types_layouts_and_empty_matrices():
    x = sample((2, 3, 3), "int32", -1, 1)
    for view in layouts(x):
        close(lua("x:matrix_exp()", x=view), expm(wide(x)))
    for shape in [(0, 0), (0, 2, 2)]:
        expect(lua("x:matrix_exp()", x=np.ones(shape)), np.ones(shape))
        expect(lua("x:matrix_power(-2)", x=np.ones(shape)), np.ones(shape))


def test_errors_name_the_cause():
    fails("x:matrix_power(-1)", "singular", x=np.ones((2, 2)))
    fails("x:matrix_power(0.5)", "exponent", "integer", x=np.eye(2))
    fails("x:matrix_exp()", "square", x=np.ones((2, 3)))
