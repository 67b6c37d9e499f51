import operator

import cudavec
import numpy as np
from oracle import (
    COMPLEX,
    FLOAT,
    INEXACT,
    NUMERIC,
    agree,
    assert_values,
    for_each,
    run,
    strict,
    to_numpy,
)

TOLERANCE = -512


def matrices(draw, dtypes=INEXACT, square=False):
    rows, columns = draw.shape(2, 2, empty=False)
    shape = (*draw.shape(most=2), rows, rows if square else columns)
    return draw.array(dtypes, shape, special=False)


def well_conditioned(draw, square=True):
    x = matrices(draw, square=square)
    return x / 8 + 4 * np.eye(*x.shape[-2:], dtype=x.dtype)


def hermitian(draw):
    x = well_conditioned(draw)
    return x + x.mT.conj()


def factors(name, x, **options):
    """cudavec's, after a check of their types and shapes: the values are not unique."""
    got, want = (run(xp, name, (x,), options) for xp in (cudavec, strict))
    assert got._fields == want._fields
    got, want = [to_numpy(it) for it in got], [to_numpy(it) for it in want]
    assert [(it.dtype, it.shape) for it in got] == [(it.dtype, it.shape) for it in want]
    return got


def assert_orthonormal(q):
    product = q.mT.conj() @ q
    assert_values(product, np.zeros_like(product) + np.eye(q.shape[-1], dtype=q.dtype), TOLERANCE)


@for_each("matmul", "linalg.matmul", "__matmul__")
def test_matmul(name, draw):
    rows, inner, columns = draw.shape(3, 3)
    batch, dtype = draw.shape(most=2), draw.dtype(NUMERIC)
    a = draw.array(dtype, draw.choice((*batch, rows, inner), (inner,)), special=False)
    shape = draw.choice((*draw.narrowed(batch), inner, columns), (inner,))
    b = draw.array(draw.partner(dtype), shape, special=False)
    agree(getattr(operator, name, name) if "_" in name else name, a, b, tolerance=-32)


@for_each("__imatmul__")
def test_matmul_in_place(name, draw):
    x = matrices(draw, NUMERIC, square=True)
    agree(operator.imatmul, x, x, tolerance=-32)


@for_each("tensordot", "linalg.tensordot")
def test_tensordot(name, draw):
    a = draw.array(NUMERIC, special=False)
    count = draw.integer(0, a.ndim)
    listed = draw.distinct_axes(a.ndim, count) if draw.flag() else None
    shared = [a.shape[axis] for axis in listed or range(a.ndim - count, a.ndim)]
    b = draw.array(draw.partner(a.dtype), (*shared, *draw.shape(most=2)), special=False)
    if listed:
        agree(name, a, b.T, axes=(listed, [-1 - i for i in range(count)]), tolerance=-64)
    else:
        agree(name, a, b, axes=count, tolerance=-64)


@for_each("vecdot", "linalg.vecdot", "linalg.cross")
def test_products_of_vectors(name, draw):
    before, after = draw.shape(most=2), draw.shape(most=1)
    vector = (3,) if "cross" in name else draw.shape(1, 1)
    a = draw.array(NUMERIC, before + vector + after, special=False)
    b = draw.array(draw.partner(a.dtype), draw.narrowed(before) + vector + after, special=False)
    agree(name, *draw.choice((a, b), (b, a)), axis=-1 - len(after), tolerance=-32)


@for_each("linalg.outer")
def test_outer(name, draw):
    a = draw.array(NUMERIC, least=1, most=1, special=False)
    agree(name, a, draw.array(draw.partner(a.dtype), (3,), special=False), tolerance=4)


@for_each("linalg.diagonal", "linalg.trace")
def test_diagonals(name, draw):
    agree(name, matrices(draw, NUMERIC), offset=draw.integer(-6, 6), tolerance=-8)


@for_each("linalg.det", "linalg.slogdet", "linalg.inv")
def test_through_lu(name, draw):
    agree(name, well_conditioned(draw), tolerance=TOLERANCE)


@for_each("linalg.solve")
def test_solve(name, draw):
    a = well_conditioned(draw)
    rows = a.shape[-1]
    shape = draw.choice((rows,), (*draw.narrowed(a.shape[:-2]), rows, draw.choice(2, rows)))
    agree(name, a, draw.array(a.dtype, shape, special=False), tolerance=TOLERANCE)


@for_each("linalg.matrix_power")
def test_matrix_power(name, draw):
    agree(name, well_conditioned(draw), draw.integer(-3, 5), tolerance=TOLERANCE)


@for_each("linalg.cholesky")
def test_cholesky(name, draw):
    agree(name, hermitian(draw), upper=draw.flag(), tolerance=TOLERANCE)


@for_each("linalg.eigvalsh", "linalg.svdvals")
def test_spectra(name, draw):
    agree(name, hermitian(draw) if "eig" in name else matrices(draw), tolerance=TOLERANCE)


@for_each("linalg.pinv", "linalg.matrix_rank")
def test_through_singular_values(name, draw):
    x = well_conditioned(draw, square=False)
    x[..., 1:2, :] *= 1e-3 * draw.flag()
    rtol = draw.choice(0.01, np.full(x.shape[:-2], 0.01, x.real.dtype))
    agree(name, x, rtol=rtol, tolerance=TOLERANCE)
    agree(name, well_conditioned(draw, square=False), tolerance=TOLERANCE)


@for_each("linalg.qr")
def test_qr(name, draw):
    x = matrices(draw)
    q, r = factors(name, x, mode=draw.choice("reduced", "complete"))
    assert_orthonormal(q)
    assert_values(q @ np.triu(r), x, TOLERANCE)
    assert not np.tril(r, -1).any()


@for_each("linalg.svd")
def test_svd(name, draw):
    x = matrices(draw)
    u, s, vh = factors(name, x, full_matrices=draw.flag())
    assert_orthonormal(u)
    assert_orthonormal(vh.mT)
    assert_values(s, np.linalg.svdvals(x), TOLERANCE)
    assert_values(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], x, TOLERANCE)


@for_each("linalg.eigh", "linalg.eig")
def test_eigenvectors(name, draw):
    x = hermitian(draw) if name == "linalg.eigh" else well_conditioned(draw)
    values, vectors = factors(name, x)
    assert_values(x @ vectors, vectors * values[..., None, :], TOLERANCE)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=-2), 1, rtol=1e-5)


@for_each("linalg.eigvals")
def test_eigvals(name, draw):
    def power_sums(x):
        xp = x.__array_namespace__()
        values = xp.linalg.eigvals(x)
        return tuple(xp.sum(values**power, axis=-1) for power in range(1, x.shape[-1] + 1))

    agree(power_sums, well_conditioned(draw), tolerance=TOLERANCE)


@for_each("linalg.matrix_norm")
def test_matrix_norm(name, draw):
    order = draw.choice("fro", "nuc", 1, 2, np.inf, -1, -2, -np.inf)
    agree(name, matrices(draw), ord=order, keepdims=draw.flag(), tolerance=TOLERANCE)


@for_each("linalg.vector_norm")
def test_vector_norm(name, draw):
    x = draw.array(FLOAT + COMPLEX, least=1, empty=False, special=False)
    order = draw.choice(2, 1, 0, np.inf, -np.inf, 3, -1, 0.5)
    axis = draw.axes(x.ndim) or None
    agree(name, x, axis=axis, keepdims=draw.flag(), ord=order, tolerance=64)
