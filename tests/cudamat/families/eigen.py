"""Eigen-decompositions at each pixel. A row of these arrays is a pixel, and a column a plane."""

import numpy as np
from calls import EPSILON, Call, Checked, Output, calls_of, sample, whole_numbers, wide


def symmetric(planes, size):
    rows, columns = np.triu_indices(size)
    matrices = np.zeros((len(planes), size, size))
    matrices[:, rows, columns] = matrices[:, columns, rows] = planes
    return matrices


def eigenvectors(matrices, values):
    """The output for the orthonormal vectors of these values."""
    count, size = values.shape[1], matrices.shape[1]

    def holds(planes):
        v = wide(planes).reshape(-1, count, size).swapaxes(1, 2)
        residual = abs(matrices @ v - v * values[:, None, :]).max((1, 2), initial=0)
        limit = 4 * EPSILON * abs(matrices).max((1, 2), initial=0)
        orthonormal = abs(v.swapaxes(1, 2) @ v - np.eye(count)) <= 2 * EPSILON
        return (residual <= limit).all() and orthonormal.all()

    return Checked(np.zeros((len(values), count * size)), holds)


@calls_of("svd{2,3}D_last")
def decomposition(name):
    size = int(name[3])
    count = size * (size + 1) // 2

    def call(planes):
        matrices = symmetric(np.float32(planes), size)
        values = np.linalg.eigvalsh(matrices)
        if size == 2:
            diagonal = abs(matrices[:, 0, 1:]) < 1e-15
            matrices = np.where(diagonal[..., None], matrices * np.eye(2), matrices)
            values = np.where(diagonal, matrices.diagonal(0, 1, 2), values[:, ::-1])
        # Double arithmetic errs by its own epsilon times the norm, even in a small value.
        scale = 1e-7 * abs(values).max(1, keepdims=True, initial=0)
        vectors = eigenvectors(matrices, values[:, :1] if size == 2 else values)
        return Call(np.float32(planes), Output(values, 1, scale), vectors, len(planes))

    yield call(sample((3, count)))
    yield call(sample((1031, count)) * 10 ** sample((1031, 1), low=-30, high=30))
    yield call(sample((500, count)) * 10 ** sample((500, count), low=-6, high=6))
    # Repeated values and nearly repeated ones, zeros, and diagonal matrices.
    yield call(np.trunc(whole_numbers((2000, count)) / 3))
    yield call(np.eye(size)[np.triu_indices(size)] + 1e-6 * sample((200, count)))
    yield call(sample((0, count)))
    wild = np.float32([[np.nan] * count, [np.inf] * count, [1, -np.inf, 2] * (count // 3)])
    free = [
        Checked(np.zeros((3, planes)), lambda _: True) for planes in (size, 9 if size == 3 else 2)
    ]
    yield Call(wild, *free, 3)
    if size == 2:
        vector = Checked(np.zeros(2), lambda u: np.allclose(u * np.sign(u[0]), 0.5**0.5))
        yield Call(np.float32([2, 1, 2]), Output([3, 1]), vector, 1)
        vector = Checked(np.zeros(2), lambda u: abs(u).tolist() == [1, 0])
        yield Call(np.float32([1, 1e-16, 5]), Output([1, 5]), vector, 1)


@calls_of("svd{2,3}D_recomp")
def recomposition(name):
    size = int(name[3])
    for n in 3, 1031, 0:
        values, vectors = sample((n, size)), sample((n, 9 if size == 3 else 2))
        e, u = wide(values).T, wide(vectors).T
        if size == 2:
            squares = u * u
            planes = [(e * squares).sum(0), u[0] * u[1] * (e[0] - e[1]), (e * squares[::-1]).sum(0)]
        else:
            u = u.reshape(3, 3, n)
            planes = np.einsum("jn,jrn,jsn->rsn", e, u, u)[np.triu_indices(3)]
        yield Call(Output(np.transpose(planes), 0.51, 1e-6), values, vectors, n)
