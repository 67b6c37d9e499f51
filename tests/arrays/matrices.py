"""Seeded matrices, and checks of results whose errors are relative to a whole array."""

import numpy as np
from harness import expect, wide
from samples import sample

FACTOR_TYPES = ["float32", "float64", "complex64", "complex128"]
# One matrix, a few, many small ones, and a few larger ones: each takes its own way on a GPU.
SQUARES = [(1, 1), (5, 5), (2, 3, 4, 4), (40, 7, 7), (2, 70, 70)]
RECTANGLES = [(6, 4), (4, 6), (20, 5, 3), (20, 3, 5), (2, 50, 37)]


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def unitary(shape, dtype, seed=0):
    return np.linalg.qr(wide(sample(shape, dtype, seed=seed)))[0]


def with_singular_values(values, shape, dtype):
    *batch, rows, columns = shape
    u = unitary((*batch, rows, len(values)), dtype, seed=1)
    v = unitary((*batch, columns, len(values)), dtype, seed=2)
    return ((u * values) @ adjoint(v)).astype(dtype)


def conditioned(shape, dtype="float64", condition=4):
    """Matrices whose singular values run from 1 down to 1 / condition."""
    return with_singular_values(np.geomspace(1, 1 / condition, min(shape[-2:])), shape, dtype)


def positive_definite(shape, dtype="float64"):
    x = wide(conditioned(shape, dtype))
    return (x @ adjoint(x)).astype(dtype)


def close(actual, expected, dtype=None, ulps=200):
    """As expect(), with errors measured against the largest value."""
    __tracebackhide__ = True
    expect(actual, expected, dtype, ulps=ulps, scale=np.abs(expected).max(initial=0))


def orthonormal_columns(q):
    __tracebackhide__ = True
    gram = (adjoint(wide(q)) @ wide(q)).astype(q.dtype)
    close(gram, np.broadcast_to(np.eye(q.shape[-1]), gram.shape), q.dtype)


def rebuilds(x, *factors):
    """Checks that the factors' product is x."""
    __tracebackhide__ = True
    product = wide(factors[0])
    for factor in factors[1:]:
        product = product @ wide(factor)
    close(product.astype(x.dtype), x)


def diagonal_matrices(values):
    return values[..., None] * np.eye(values.shape[-1])
