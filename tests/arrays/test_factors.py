"""Cholesky, QR and singular value decompositions, and what comes of the last."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from matrices import (
    FACTOR_TYPES,
    RECTANGLES,
    SQUARES,
    adjoint,
    close,
    conditioned,
    diagonal_matrices,
    orthonormal_columns,
    positive_definite,
    rebuilds,
    with_singular_values,
)
from samples import layouts, real_type, sample


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", SQUARES)
def test_cholesky_reads_one_triangle(shape, dtype):
    x = positive_definite(shape, dtype)
    lower = np.linalg.cholesky(wide(x))
    noise = np.triu(np.full_like(x, np.nan), 1)
    close(lua("x:cholesky()", x=x + noise), lower, dtype)
    close(lua("x:cholesky{upper = true}", x=x + noise.mT), adjoint(lower), dtype)


def test_an_indefinite_matrix_is_named():
    fails("x:cholesky()", "the matrix is not positive definite", x=np.array([[1.0, 2], [2, 1]]))
    for fault in (-1, 0, np.nan):
        x = positive_definite((5, 3, 3))
        x[3, 1, 1] = fault
        fails("x:cholesky()", "matrix (4) of the batch is not positive definite", x=x)


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", RECTANGLES)
def test_qr(shape, dtype):
    x = sample(shape, dtype)
    for mode, inner in [("reduced", min(shape[-2:])), ("complete", shape[-2])]:
        q, r = lua("x:qr(mode)", x=x, mode=mode)
        assert (q.shape, q.dtype) == ((*shape[:-1], inner), x.dtype)
        expect(r, np.triu(r), dtype)
        orthonormal_columns(q)
        rebuilds(x, q, r)


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", RECTANGLES)
def test_svd(shape, dtype):
    x, inner = sample(shape, dtype), min(shape[-2:])
    expected = np.linalg.svdvals(wide(x))
    close(lua("x:svdvals()", x=x), expected, real_type(dtype))
    for full in (True, False):
        u, s, vh = lua("x:svd(full)", x=x, full=full)
        assert (u.shape[-1], vh.shape[-2]) == (shape[-2:] if full else (inner, inner))
        close(s, expected, real_type(dtype))
        orthonormal_columns(u)
        orthonormal_columns(adjoint(vh))
        rebuilds(x, u[..., :inner], diagonal_matrices(s), vh[..., :inner, :])


@pytest.mark.parametrize("batch", [(), (6,)])
def test_factors_of_deficient_matrices_are_orthonormal(batch):
    for x in (np.zeros((*batch, 5, 3)), np.ones((*batch, 5, 3))):
        u, s, vh = lua("x:svd(false)", x=x)
        q, r = lua("x:qr()", x=x)
        for columns in (u, vh, q):
            orthonormal_columns(columns)
        rebuilds(x, u, diagonal_matrices(s), vh)
        rebuilds(x, q, r)


@pytest.mark.parametrize("size", [1e-30, 1e30])
@pytest.mark.parametrize("batch", [(), (6,)])
def test_singular_values_whose_squares_are_out_of_range(batch, size):
    x = size * sample((*batch, 5, 3), "float32")
    close(lua("x:svdvals()", x=x), np.linalg.svdvals(wide(x)), "float32")


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", RECTANGLES[1:3])
def test_pinverse_and_lstsq(shape, dtype):
    a, b = conditioned(shape, dtype), sample((*shape[:-1], 2), dtype)
    inverse = np.linalg.pinv(wide(a))
    close(lua("a:pinverse()", a=a), inverse, dtype)
    solution, residuals, rank, values = lua("a:lstsq(b)", a=a, b=b)
    close(solution, inverse @ b, dtype)
    squares = (abs(a @ inverse @ b - b) ** 2).sum(-2)
    expect(residuals, squares, real_type(dtype), ulps=200, scale=16)
    expect(rank, np.full(shape[:-2], min(shape[-2:])))
    close(values, np.linalg.svdvals(wide(a)), real_type(dtype))


def test_small_singular_values_are_left_out():
    a, b = with_singular_values([1, 0.5, 1e-6, 0], (2, 7, 5), "float64"), sample(7)
    expect(lua("a:matrix_rank()", a=a), [3, 3])
    expect(lua("a:matrix_rank(rtol)", a=a, rtol=np.array([1e-3, 0.6])), [2, 1])
    inverse = np.linalg.pinv(a, 1e-3)
    close(lua("a:pinverse{rcond = 1e-3}", a=a), inverse)
    close(lua("a:pinv{rtol = 1e-3}", a=a), inverse)
    close(lua("(a:lstsq(b, 1e-3))", a=a, b=b), inverse @ b)
    expect(lua("a:pinverse()", a=np.zeros((2, 3))), np.zeros((3, 2)))


def test_any_layout():
    x = positive_definite((2, 4, 4))
    for view in layouts(x):
        close(lua("x:cholesky()", x=view), np.linalg.cholesky(x))
        close(lua("x:svdvals()", x=view), np.linalg.svdvals(x))
        rebuilds(x, *lua("x:qr()", x=view))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0), (0, 3, 2), (2, 0, 3)])
def test_empty_matrices_and_batches(shape):
    x = np.ones(shape)
    for code, expected in [
        ("x:svd()", np.linalg.svd(x)),
        ("x:svd(false)", np.linalg.svd(x, full_matrices=False)),
        ("x:qr()", np.linalg.qr(x)),
        ('x:qr("complete")', np.linalg.qr(x, "complete")),
    ]:
        for actual, factor in zip(lua(code, x=x), expected, strict=True):
            expect(actual, factor)
    expect(lua("x:pinverse()", x=x), x.mT)
    expect(lua("x:matrix_rank()", x=x), np.zeros(shape[:-2], "int64"))


def test_errors_name_the_cause():
    x = sample((3, 4, 2))
    fails('x:qr("r")', "mode", '"reduced" or "complete"', x=x)
    fails("x:cholesky()", "square", x=x)
    fails("x:matrix_rank(cv.ones(2))", "broadcast", x=x)
    fails("x:lstsq(cv.ones(3))", "rows", x=x)
    x[1, 0, 0] = np.inf
    for name in ("svd", "svdvals", "pinverse", "matrix_rank"):
        fails(f"x:{name}()", "matrix (2) of the batch holds an infinity or NaN", x=x)
