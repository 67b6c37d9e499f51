"""Eigenvalues and eigenvectors."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from matrices import (
    FACTOR_TYPES,
    SQUARES,
    adjoint,
    close,
    diagonal_matrices,
    orthonormal_columns,
    rebuilds,
    unitary,
)
from samples import layouts, real_type, sample
from scipy.optimize import linear_sum_assignment


def hermitian(shape, dtype="float64"):
    x = sample(shape, dtype)
    return x + adjoint(x)


def check_hermitian(x, code="x:eigh()", given=None):
    values, vectors = lua(code, x=x if given is None else given)
    close(values, np.linalg.eigvalsh(wide(x)), real_type(x.dtype.name))
    assert (np.diff(values) >= 0).all()
    assert vectors.dtype == x.dtype
    orthonormal_columns(vectors)
    rebuilds(x, vectors, diagonal_matrices(values), adjoint(vectors))


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", [*SQUARES, (3, 3), (300, 2, 2), (5, 61, 3, 3)])
def test_eigh_reads_one_triangle(shape, dtype):
    x = hermitian(shape, dtype)
    noise = np.triu(np.full_like(x, np.nan), 1)
    check_hermitian(x, given=x + noise)
    check_hermitian(x, 'x:eigh("U")', x + noise.mT)
    close(lua("x:eigvalsh()", x=x), np.linalg.eigvalsh(wide(x)), real_type(dtype))


@pytest.mark.parametrize(
    "values", [(0, 0, 0), (2, 2, 2), (1, 1, 5), (1, 1 + 1e-9, 1 + 2e-9), (1e-18, 1e-9, 1), (3, 3)]
)
@pytest.mark.parametrize("size", [1e-290, 1, 1e290])
def test_small_matrices_with_hard_spectra(values, size):
    q = unitary((50, len(values), len(values)), "float64")
    x = size * (q * values) @ q.mT
    check_hermitian((x + x.mT) / 2)
    check_hermitian(size * np.diag(values[::-1]).astype(float))


def test_many_small_matrices_take_one_launch():
    x = hermitian((200_000, 3, 3), "float32")
    code = """local before = cv.counters().launches
        local values = cv.eval(x:eigh())
        return values, cv.counters().launches - before"""
    values, launches = lua(code, x=x)
    close(values, np.linalg.eigvalsh(wide(x)), "float32", ulps=1)
    assert launches == 1


def test_more_matrices_than_one_call_of_a_library_takes():
    check_hermitian(hermitian((2500, 4, 4)))


@pytest.mark.parametrize("n", [2, 3, 5])
def test_a_matrix_that_is_not_finite_gives_nan(n):
    x = hermitian((4, n, n))
    expected = np.linalg.eigvalsh(x)
    x[1, 1, 0], x[2, 0, 0], expected[1:3] = np.nan, np.inf, np.nan
    values, vectors = lua("x:eigh()", x=x)
    expect(values, expected, ulps=200, scale=8)
    assert np.isnan(vectors).all((1, 2)).tolist() == [False, True, True, False]


@pytest.mark.parametrize("n", [3, 4])
def test_any_layout(n):
    x = hermitian((2, 5, n, n))
    for view in layouts(x):
        check_hermitian(x, given=view)


def same_values(actual, expected, dtype):
    """Checks two batches of lists that are in no set order."""
    for place in np.ndindex(expected.shape[:-1]):
        _, order = linear_sum_assignment(abs(actual[place][:, None] - expected[place]))
        close(actual[place], expected[place][order], dtype, ulps=1000)


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", [(1, 1), (5, 5), (2, 2, 4, 4), (40, 40)])
def test_eig(shape, dtype):
    x, result_type = sample(shape, dtype), np.result_type(dtype, "complex64")
    values, vectors = lua("x:eig()", x=x)
    same_values(values, np.linalg.eigvals(wide(x)), result_type)
    same_values(lua("x:eigvals()", x=x), np.linalg.eigvals(wide(x)), result_type)
    close(vectors * values[..., None, :], wide(x) @ vectors, result_type)
    close(np.linalg.norm(vectors, axis=-2), np.ones(shape[:-1]), real_type(dtype))


def test_a_rotation_and_a_defective_matrix():
    same_values(lua("x:eigvals()", x=np.array([[0, -1], [1, 0]])), np.array([1j, -1j]), None)
    expect(lua("x:eigvals()", x=np.array([[2.0, 1], [0, 2]])), [2 + 0j, 2])


@pytest.mark.parametrize("shape", [(0, 0), (2, 0, 0), (0, 3, 3)])
def test_empty_matrices_and_batches(shape):
    for name, dtype in [("eigh", "float64"), ("eig", "complex128")]:
        values, vectors = lua(f"x:{name}()", x=np.ones(shape))
        expect(values, np.ones(shape[:-1], dtype))
        expect(vectors, np.ones(shape, dtype))


def test_errors_name_the_cause():
    fails("x:eigh()", "square", x=np.ones((2, 3)))
    fails('x:eigh("lower")', "UPLO", '"L" or "U"', x=np.eye(2))
    fails("x:eig()", "the matrix holds an infinity or NaN", x=np.full((2, 2), np.nan))
